// Stands in for an App's localStorage. It is served as one line, so a comment must have a line to itself.
// storage.go defines MAX_SIZE, MAX_KEYS and `saved`, the pairs of key and value that the database has.
(() => {
  const host = top;
  const PEER = Symbol.for("dowser.localStorage");
  const later = setTimeout.bind(window);
  const soon = queueMicrotask.bind(window);

  // The server's other running Apps share this origin. Each has a copy, and changes the others' with its own.
  const findPeers = () => {
    const found = [];
    for (let index = 0; index < host.length; index++) {
      try {
        const peer = host[index][0][PEER];
        if (peer && host[index][0] !== window) found.push(peer);
      } catch {
        // That frame has another origin.
      }
    }
    return found;
  };

  // A running App is ahead of the database.
  const entries = new Map(findPeers()[0]?.entries ?? saved);
  saved.length = 0;
  const sizeOf = (key, value) => (value === null ? 0 : key.length + value.length);
  const read = (key) => entries.get(key) ?? null;
  let size = 0;
  for (const [key, value] of entries) size += sizeOf(key, value);
  let keyList;

  // As in a storage event, a null value removes the key, and a null key removes all.
  const apply = (key, value) => {
    if (value === null || !entries.has(key)) keyList = undefined;
    size = key === null ? 0 : size + sizeOf(key, value) - sizeOf(key, read(key));
    if (key === null) entries.clear();
    else if (value === null) entries.delete(key);
    else entries.set(key, value);
  };

  const hear = (key, newValue, url) => {
    const fields = { key, oldValue: read(key), newValue, url, storageArea: storage };
    apply(key, newValue);
    later(() => window.dispatchEvent(new StorageEvent("storage", fields)));
  };

  // Changes go straight to the window, since the proxy may be removed before it has passed them on.
  let batch;
  const save = () => {
    if (batch) host.postMessage({ method: "dowser/storage", changes: [...batch.changes] }, "*");
    batch = undefined;
  };
  // A page that is being removed runs no microtask.
  let leaving = false;
  const leave = () => {
    leaving = true;
    save();
  };
  addEventListener("pagehide", leave, true);

  const change = (key, value) => {
    if (key === null ? entries.size === 0 : read(key) === value) return;
    if (!batch) {
      batch = { changes: new Map(), peers: findPeers() };
      soon(save);
    }
    for (const changed of key === null ? entries.keys() : [key]) batch.changes.set(changed, value);
    apply(key, value);
    for (const peer of batch.peers) peer.hear(key, value, location.origin + location.pathname);
    if (leaving || document.hidden) save();
  };

  const write = (key, value) => {
    const tooLarge = size + sizeOf(key, value) - sizeOf(key, read(key)) > MAX_SIZE;
    if (tooLarge || (entries.size >= MAX_KEYS && !entries.has(key))) {
      const message = `A server's Apps may keep ${MAX_SIZE} characters, under at most ${MAX_KEYS} keys.`;
      throw new DOMException(message, "QuotaExceededError");
    }
    change(key, value);
  };

  const methods = {
    getItem: (key) => read(`${key}`),
    setItem: (key, value) => write(`${key}`, `${value}`),
    removeItem: (key) => change(`${key}`, null),
    clear: () => change(null, null),
    key: (index) => {
      keyList ??= [...entries.keys()];
      return keyList[index >>> 0] ?? null;
    },
  };

  // The methods stay on the prototype, where libraries borrow and wrap them.
  const extend = (native, own) =>
    new Proxy(native, {
      apply: (_, receiver, args) => {
        if (receiver !== storage) return Reflect.apply(native, receiver, args);
        if (args.length < native.length) throw new TypeError("Not enough arguments");
        return own(...args);
      },
    });
  const { prototype } = Storage;
  for (const [name, own] of Object.entries(methods)) prototype[name] = extend(prototype[name], own);
  const nativeLength = Object.getOwnPropertyDescriptor(prototype, "length").get;
  Object.defineProperty(prototype, "length", { get: extend(nativeLength, () => entries.size) });

  // A key is a property too, unless the prototype has one of that name.
  const isProperty = (name) => entries.has(name) && !(name in prototype);
  const storage = new Proxy(Object.create(prototype), {
    get: (target, name, receiver) => (isProperty(name) ? read(name) : Reflect.get(target, name, receiver)),
    has: (target, name) => entries.has(name) || name in target,
    set: (target, name, value, receiver) => {
      if (typeof name === "symbol" || receiver !== storage) return Reflect.set(target, name, value, receiver);
      write(name, `${value}`);
      return true;
    },
    defineProperty: (target, name, descriptor) => {
      if (typeof name === "symbol") return Reflect.defineProperty(target, name, descriptor);
      if (descriptor.get || descriptor.set) return false;
      write(name, `${descriptor.value}`);
      return true;
    },
    deleteProperty: (target, name) => {
      if (isProperty(name)) change(name, null);
      return Reflect.deleteProperty(target, name);
    },
    ownKeys: (target) => [...entries.keys(), ...Reflect.ownKeys(target)],
    getOwnPropertyDescriptor: (target, name) =>
      isProperty(name)
        ? { value: read(name), writable: true, enumerable: true, configurable: true }
        : Reflect.getOwnPropertyDescriptor(target, name),
    preventExtensions: () => false,
  });

  // Libraries make storage events too, and the native constructor takes only a native storage.
  window.StorageEvent = new Proxy(StorageEvent, {
    construct: (native, args, subclass) => {
      if (args[1]?.storageArea !== storage) return Reflect.construct(native, args, subclass);
      const event = Reflect.construct(native, [args[0], { ...args[1], storageArea: null }], subclass);
      return Object.defineProperty(event, "storageArea", { value: storage });
    },
  });

  Object.defineProperty(window, PEER, { value: { entries, hear } });
  Object.defineProperty(window, "localStorage", { get: () => storage, enumerable: true, configurable: true });
})();
