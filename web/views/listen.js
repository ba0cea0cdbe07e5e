// Listening in the browser.

import { Player } from '../audio/player.js';
import { call } from '../connection.js';
import { byId, setPressed, setText } from '../dom.js';
import { on } from '../events.js';
import { ask, complain } from '../messages.js';

/** @type {Record<string, string>} */
const NOTES = {
  '': 'Hear the microphones, the cleaned voice, or what was taken out of it.',
  input: 'The microphones as they are: the first two, left and right.',
  output: 'The cleaned voice, as it leaves gjbeam.',
  noise: 'What was removed. The less of the talker you hear in it, the better.',
};
const WARNING =
  'A loudspeaker near the microphones feeds back and howls. ' +
  'Use headphones, or listen from another room.';

const buttons = byId('sources').querySelectorAll('button');
/** @type {Player | null} */
let player = null;
/** @type {Status | undefined} */
let status;
let source = '';
let guarded = true;

/** @param {string} wanted empty for none */
async function choose(wanted) {
  if (wanted && !player) {
    // The demo has no microphones to feed back into.
    guarded = !status?.demo;
    if (guarded && !(await ask('Headphones on?', WARNING, 'Listen'))) return;
  }
  listen(wanted);
}

/** @param {string} wanted */
function listen(wanted) {
  if (wanted) player ??= new Player(status?.jack.rate ?? 48000);
  show(wanted);
  call('listen', { source: wanted || null }).catch((error) => {
    if (!wanted) return;
    complain(error);
    show('');
  });
}

/** @param {string} now */
function show(now) {
  source = now;
  if (!source) {
    player?.close();
    player = null;
  }
  for (const button of buttons) setPressed(button, button.value === source);
  setText(byId('listen-note'), NOTES[source]);
  byId('stop-listening').hidden = !source;
}

on('audio', async (frame) => {
  if (!player?.play(frame) || !guarded) return;
  const was = source;
  listen('');
  if (!(await ask('Listening stopped', `That sounded like feedback. ${WARNING}`, 'Listen anyway')))
    return;
  guarded = false;
  listen(was);
});

on('status', (news) => {
  const wentLive = status?.demo && !news.demo;
  const newRate = status?.jack.rate !== news.jack.rate;
  status = news;
  if (player && wentLive) listen('');
  else if (player && newRate) {
    player.close();
    player = new Player(news.jack.rate);
  }
});

on('link', (state) => {
  if (state === 'online' && source) listen(source);
  else if (state !== 'offline') show('');
});

for (const button of buttons) button.onclick = () => choose(button.value);
byId('stop-listening').onclick = () => listen('');
