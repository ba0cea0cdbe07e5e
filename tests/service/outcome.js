// Assertions on a program's run, as `run` of processes.js promises it.
import assert from 'node:assert/strict';

/** @typedef {ReturnType<typeof import('../support/processes.js').run>} Outcome */

/**
 * Gives the standard output.
 * @param {Outcome} outcome
 */
export async function succeeded(outcome) {
  const { code, stdout, stderr } = await outcome;
  assert.equal(code, 0, `exit ${code}: ${stdout}${stderr}`);
  return stdout;
}

/**
 * @param {Outcome} outcome
 * @param {number} expectedCode
 * @param {RegExp} reason
 */
export async function refused(outcome, expectedCode, reason) {
  const { code, stdout, stderr } = await outcome;
  assert.match(stderr, reason);
  assert.deepEqual({ code, stdout }, { code: expectedCode, stdout: '' });
}
