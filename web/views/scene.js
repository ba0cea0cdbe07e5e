// The demo's choice of scenes.

import { call } from '../connection.js';
import { byId, html, setPressed, setText, showList } from '../dom.js';
import { on } from '../events.js';
import { sentence } from '../format.js';
import { complain } from '../messages.js';

/** @param {{name: string}} choice */
function sceneButton({ name }) {
  const button = html('button', { value: name }, name[0].toUpperCase() + name.slice(1));
  button.onclick = () => call('scene', { name }).catch(complain);
  return button;
}

on('status', ({ scene }) => {
  byId('scene').hidden = !scene;
  if (!scene) return;
  showList(byId('scenes'), scene.choices, sceneButton);
  for (const button of byId('scenes').querySelectorAll('button'))
    setPressed(button, button.value === scene.name);
  const summary = scene.choices.find(({ name }) => name === scene.name)?.summary;
  setText(byId('scene-note'), sentence(summary ?? ''));
});
