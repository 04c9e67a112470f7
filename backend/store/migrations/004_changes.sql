-- The files that a turn changed, on its last item.
ALTER TABLE items ADD COLUMN changes TEXT;
