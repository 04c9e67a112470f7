// Uses a storage as Apps do, and returns all that it sees. The web view's own storage must give the same.
window.exercise = (storage) => {
  const seen = [];
  const see = (read) => {
    try {
      seen.push(`${read}: ${JSON.stringify(read())}`);
    } catch (error) {
      seen.push(`${read}: throws ${error.name}`);
    }
  };
  const keys = () => Array.from({ length: storage.length }, (_, index) => storage.key(index)).sort();
  storage.setItem("a", 1);
  storage.b = { toString: () => "two" };
  storage[3] = null;
  storage.setItem("", "");
  storage.setItem(undefined, undefined);
  Storage.prototype.setItem.call(storage, "borrowed", [1, 2]);
  Object.defineProperty(storage, "defined", { value: 4 });
  see(() => [
    storage.a,
    storage.getItem("b"),
    storage.getItem(3),
    storage[""],
    storage.missing,
    storage.getItem("missing"),
  ]);
  see(() => [
    keys(),
    Object.keys(storage).sort(),
    Object.entries({ ...storage }).sort(),
    JSON.stringify(storage).length,
  ]);
  see(() => [storage.key(-1), storage.key(99), storage.key("x") === storage.key(0)]);
  see(() => ["a" in storage, "missing" in storage, "getItem" in storage, Object.hasOwn(storage, "a")]);
  see(() => Object.getOwnPropertyDescriptor(storage, "a"));
  see(() => [storage instanceof Storage, String(storage), storage.setItem.name, storage.setItem.length]);
  see(() => {
    const names = [];
    for (const name in storage) names.push(name);
    return names.sort();
  });
  see(() => [delete storage.a, delete storage.missing, storage.removeItem("b"), keys()]);
  see(() => storage.setItem("only a key"));
  see(() => storage.setItem("symbol", Symbol()));
  see(() => storage.setItem("large", "x".repeat(6 << 20)));
  see(() => new StorageEvent("storage", { key: "a", storageArea: storage }).storageArea === storage);
  for (const name of ["__proto__", "length", "getItem", "constructor", "\ud800"])
    storage.setItem(name, "\udc00");
  see(() => [
    keys(),
    storage.getItem("__proto__"),
    storage.getItem("\ud800"),
    storage.length,
    typeof storage.getItem,
  ]);
  see(() => [storage.clear(), storage.length, Object.keys(storage)]);
  return seen.join("\n");
};
