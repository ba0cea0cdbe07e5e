// Where this browser keeps its token: in localStorage, which no other port can read, and which
// tells other tabs of a change.

const KEY = 'gjbeam-token';

/** @type {<T>(use: (storage: Storage) => T) => T | undefined} undefined where storage is blocked */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** Null if there is none, and undefined if this browser stores nothing. */
export const localToken = () => withStorage((storage) => storage.getItem(KEY));

/** @param {string} token */
export const keepToken = (token) => withStorage((storage) => storage.setItem(KEY, token));

export const forgetToken = () => withStorage((storage) => storage.removeItem(KEY));

/** Earlier releases also kept it in a cookie, which only the daemon can expire. */
export const expireCookie = () => fetch('gjbeam-pairing/forget').catch(() => {});
