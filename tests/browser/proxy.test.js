// The page behind nginx, set up as docs/proxy.md says, and with each of the usual mistakes.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { freePort, get } from '../protocol/web.js';
import { startJackd } from '../support/jack.js';
import { Child, defer, run, temporaryFolder, until } from '../support/processes.js';
import { addressOf, button, goTo, newTab, shows, startBox, startBrowser } from './browser.js';

const env = { PATH: `${process.env.PATH}:/usr/sbin` };
const manual = readFileSync(new URL('../../docs/proxy.md', import.meta.url), 'utf8');
const [, recipe] = /^```nginx\n(.*?)^```$/ms.exec(manual);

/**
 * Gives the page's address behind it.
 * @param {import('../support/processes.js').Scope} scope
 * @param {{httpPort: number}} daemon
 * @param {string} location
 */
async function startNginx(scope, daemon, location) {
  const [folder, port] = [temporaryFolder(scope), await freePort()];
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid ${folder}/pid; events {}
    http {
      access_log off; ${paths.map((name) => `${name}_temp_path ${folder}/${name};`).join(' ')}
      server { listen 127.0.0.1:${port}; ${location.replace('8740', daemon.httpPort)} }
    }`,
  );
  const nginx = new Child(['nginx', '-e', 'stderr', '-p', folder, '-c', 'nginx.conf'], env);
  defer(scope, () => nginx.stop());
  await until(
    () => get(`http://127.0.0.1:${port}/gjbeam/`).catch(() => false),
    () => `nginx, which says: ${nginx.log}`,
  );
  return `${addressOf({ httpPort: port })}gjbeam/`;
}

test('behind nginx', async (t) => {
  if ((await run('nginx', ['-v'], env)).code !== 0) return t.skip('nginx is not installed');
  const browser = await startBrowser(t);

  await t.test('the recipe serves the page, its pairing and downloads under a path', async (t) => {
    const daemon = await startBox(t, { server: await startJackd(t), args: ['--demo'] });
    const address = await startNginx(t, daemon, recipe);
    const page = await newTab(t, browser);
    await page.goto(`${address}#token=${daemon.token}`);
    await shows(page.locator('#reduction'), /\d/);
    const client = await daemon.connect();
    const { name } = await client.call('recordings.start', { seconds: 0.2 });

    const [domain, path] = [new URL(address).hostname, '/gjbeam/gjbeam-pairing'];
    await page.context().addCookies([{ name: 'gjbeam', value: daemon.token, domain, path }]);
    await page.reload();
    await until(async () => (await page.context().cookies()).length === 0, 'the old cookie to go');
    await goTo(page, 'Listen');
    const fetched = page.waitForEvent('download');
    await button(page, `Download ${name}`).tap();
    const file = readFileSync(await (await fetched).path());
    assert(file.equals(readFileSync(join(daemon.stateDir, 'recordings', name))));
  });

  const mistakes = { Host: /Origin '.*' is not its Host '127/, Upgrade: /no Upgrade header/ };
  for (const [header, logged] of Object.entries(mistakes))
    await t.test(`without ${header}, the page and the log say what is wrong`, async (t) => {
      const daemon = await startBox(t);
      const faulty = recipe.replace(new RegExp(`proxy_set_header ${header} .*`), '');
      const page = await browser.newPage(); // whose console may complain
      defer(t, () => page.close());
      await page.goto(`${await startNginx(t, daemon, faulty)}#token=${daemon.token}`);
      await page.getByText(/proxy .* Host, Upgrade/).waitFor();
      await daemon.child.logged(logged);
      assert.equal(daemon.child.log.match(/refused a request/g).length, 1);
    });
});
