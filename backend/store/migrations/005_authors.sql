-- The model that wrote a reply, and what its turn cost.
ALTER TABLE items ADD COLUMN author TEXT;
