// A mute that was acknowledged holds, whatever comes next.
import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Daemon, startDaemon } from '../support/daemon.js';
import { until } from '../support/processes.js';
import { FaultyDaemon, check, fillDisk, noMounts, saved, smallDisk } from './rig.js';

/** @param {Daemon} daemon */
const isMuted = async (daemon) => (await (await daemon.connect()).call('get')).mute;

test('a kill just after the answer does not undo a mute', async (t) => {
  const daemon = await startDaemon(t);
  await (await daemon.connect()).call('set', { mute: true });
  assert(await isMuted(await daemon.restart('SIGKILL')));

  const client = await daemon.connect();
  await client.call('set', { mute: false });
  await until(() => !saved(daemon, 'settings')?.mute, 'the save');
  assert(!(await isMuted(await daemon.restart())));
});

test('nor does a disk that has stopped answering, and that holds up no call', async (t) => {
  const daemon = await new FaultyDaemon(t).start();
  const client = await daemon.connect();
  daemon.fault('hang-in-disk', true);
  await client.call('presets.save', { name: 'stuck' });
  for (const mute of [true, false, true]) await client.call('set', { mute });
  await daemon.stop('SIGKILL');
  daemon.fault('hang-in-disk', false);
  assert(await isMuted(await daemon.start()));
});

test('nor a disk with no room and no inode left', { skip: noMounts }, async (t) => {
  const { folder } = await smallDisk(t);
  const daemon = await startDaemon(t, { stateDir: folder });
  fillDisk(folder);
  assert.throws(() => {
    for (let i = 0; ; i++) writeFileSync(join(folder, `filler-${i}`), '');
  }, /ENOSPC/);
  await (await daemon.connect()).call('set', { mute: true });
  assert(await isMuted(await daemon.restart()));
  assert(!saved(daemon, 'settings'));
});

test('with damaged settings it starts muted, says why, and stays so', async (t) => {
  const daemon = new Daemon(t);
  const path = join(daemon.stateDir, 'settings.json');
  for (const text of ['{"version": 1, "settings": {"gain_db": -3', '{"version": 99}']) {
    rmSync(join(daemon.stateDir, 'muted'), { force: true });
    writeFileSync(path, text);
    const client = await (await daemon.start()).connect();
    assert.match(check(await client.call('status'), 'muted').text, /could not read its settings/);
    assert.match(daemon.child.log, /started muted/);
    assert(await isMuted(await daemon.restart('SIGKILL')));
    await daemon.stop();
  }
  const client = await (await daemon.start()).connect();
  await client.call('set', { mute: false });
  assert(!check(await client.call('status'), 'muted'));
});
