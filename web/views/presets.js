// Loading, saving, deleting, exporting and importing presets.

import { call } from '../connection.js';
import { byId, download, html, iconButton, showList } from '../dom.js';
import { on } from '../events.js';
import { ask, complain, toast } from '../messages.js';

const MAX_FILE_BYTES = 32768;

/** @type {HTMLInputElement} */
const nameField = byId('preset-name');
/** @type {HTMLInputElement} */
const fileField = byId('import-file');

/** @param {Preset & {mark: string}} preset */
function row({ name, builtin, summary, mark }) {
  const words = html('span', { class: 'grow' }, name, html('small', {}, summary));
  const item = html('li', { 'aria-current': Boolean(mark) }, words);
  if (mark) words.append(html('small', { class: 'mark' }, mark));
  const load = html('button', { class: 'pill load', 'aria-label': `Load ${name}` }, 'Load');
  load.onclick = () =>
    call('presets.load', { name }).then(() => toast(`Loaded “${name}”.`), complain);
  if (!builtin)
    item.append(iconButton('delete', `Delete ${name}`, () => remove(name).catch(complain)));
  item.append(
    iconButton('download', `Export ${name}`, () => exportFile(name).catch(complain)),
    load,
  );
  return item;
}

/**
 * Only the daemon knows which names are the same, so it is asked first without leave to replace.
 * @type {(method: string, params: object) => Promise<string | undefined>} the name, if it is stored
 */
async function store(method, params) {
  try {
    return (await call(method, { ...params, replace: false })).name;
  } catch (error) {
    /** @type {Preset | undefined} */
    const taken = /** @type {any} */ (error).cause?.taken;
    if (taken?.builtin && method === 'presets.import')
      return store(method, { ...params, name: `${taken.name} copy` });
    if (!taken || taken.builtin) throw error;
    const text = 'There is already a preset of that name.';
    if (await ask(`Replace “${taken.name}”?`, text, 'Replace'))
      return (await call(method, { ...params, replace: true })).name;
  }
}

/** @param {string} name */
async function save(name) {
  if (!(await store('presets.save', { name }))) return;
  nameField.value = '';
  toast(`Saved “${name}”.`);
}

/** @param {string} name */
async function remove(name) {
  if (await ask(`Delete “${name}”?`, 'This cannot be undone.', 'Delete'))
    await call('presets.delete', { name });
}

/** @param {string} name */
async function exportFile(name) {
  const { text } = await call('presets.export', { name });
  const url = URL.createObjectURL(new Blob([text], { type: 'application/json' }));
  download(url, `${name}.json`);
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}

/** @param {File} file */
async function importFile(file) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`“${file.name}” is too large to be a preset`);
  const text = await textOf(file);
  const default_name = file.name.replace(/\.json$/i, '');
  const name = await store('presets.import', { text, default_name });
  if (name) toast(`Imported “${name}”. It is not loaded yet.`);
}

/** @param {File} file in UTF-8, or in UTF-16 with its mark, as Windows may save it */
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[`${bytes.subarray(0, 2)}`];
  const text = new TextDecoder(encoding).decode(bytes);
  if ([...text].some((letter) => letter === '\ufffd' || (letter < ' ' && letter.trim())))
    throw new Error(`“${file.name}” is not a preset: it is not plain text in UTF-8`);
  return text;
}

on('presets', ({ presets, loaded, modified }) => {
  const mark = modified ? 'Loaded, and changed since' : 'Loaded';
  const marked = presets.map((preset) => ({ ...preset, mark: preset.name === loaded ? mark : '' }));
  // The pressed button is built anew with its row.
  const focused = document.activeElement?.closest('#preset-list button')?.getAttribute('aria-label');
  showList(byId('preset-list'), marked, row);
  for (const button of byId('preset-list').querySelectorAll('button'))
    if (button.getAttribute('aria-label') === focused) button.focus();
});

byId('save-preset').onsubmit = (event) => {
  event.preventDefault();
  save(nameField.value.trim().normalize()).catch(complain);
};
byId('import').onclick = () => fileField.click();
fileField.onchange = async () => {
  if (fileField.files?.[0]) await importFile(fileField.files[0]).catch(complain);
  fileField.value = '';
};
