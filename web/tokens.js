// Where this browser keeps its token: in localStorage, which tells other tabs of a change, and in a
// cookie of the daemon's, which outlasts Safari's weekly clearing of localStorage.

const KEY = 'gjbeam-token';

/** @type {<T>(use: (storage: Storage) => T) => T | undefined} undefined where storage is blocked */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** @type {(action: 'keep' | 'recall' | 'forget', token?: string) => Promise<string>} */
export async function askCookie(action, token = 'none') {
  const response = await fetch(`gjbeam-pairing/${action}`, { headers: { 'x-auth-token': token } });
  if (!response.ok) throw new Error(`gjbeam answered ${response.status} ${response.statusText}`);
  return response.text();
}

/** Null if there is none, and undefined if this browser stores nothing. */
export const localToken = () => withStorage((storage) => storage.getItem(KEY));

/** @param {string} token */
export function keepToken(token) {
  withStorage((storage) => storage.setItem(KEY, token));
  askCookie('keep', token).catch(() => {}); // the next visit tries again
}

/** Rejects, and forgets nothing, if the daemon is out of reach. */
export async function forgetToken() {
  await askCookie('forget');
  withStorage((storage) => storage.removeItem(KEY));
}
