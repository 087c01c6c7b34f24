import { once } from 'node:events';
import { chmodSync, cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { checkHome } from '../../app/operations/check.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { selfSigned } from '../support/certificate.ts';
import { ROOT } from '../support/cli.ts';
import { calls, startFleet } from '../support/fleet.ts';
import { makeHome, placeOf, scratchFolder } from '../support/home.ts';
import { startSite } from '../support/web.ts';

/** Each takes only the arguments that are known to work, and prints the home's file of its name. */
const PROGRAMS = {
  systemctl: '--failed --plain --no-legend',
  journalctl: '--priority=err --since=-24h --output=cat --quiet --no-pager',
  apt: 'list --upgradable -qq',
};

function exampleHome() {
  const home = makeHome({
    '.env': 'DEEPSEEK_API_KEY=made-up\nTELEGRAM_TOKEN=1:made-up\nTELEGRAM_OWNER=5550002',
  });
  cpSync(`${ROOT}examples/fleet`, home.root, { recursive: true });
  const scripts = Object.entries(PROGRAMS).map(([name, args]) => [
    name,
    `test "$*" = "${args}" && cat ${name}`,
  ]);
  for (const [name, script] of [
    ...scripts,
    ['arnes', `exec ${process.execPath} ${ROOT}dist/app/cli/main.js "$@"`],
  ]) {
    home.write(`bin/${name}`, `#!/bin/sh\n${script}\n`);
    chmodSync(join(home.root, 'bin', name), 0o755);
  }
  const edit = (agent, from, to) =>
    home.write(`agents/${agent}.md`, home.read(`agents/${agent}.md`).replaceAll(from, to));
  return { home, edit, env: { PATH: `${join(home.root, 'bin')}:${process.env.PATH}` } };
}

const feedOf = (...versions) => ({
  type: 'application/atom+xml',
  body: `<feed xmlns="http://www.w3.org/2005/Atom"><title>Releases</title>${versions.map((one) => `<entry><title>${one}</title></entry>`).join('')}</feed>`,
});

test('the fleet passes `check` as it is shipped', async () => {
  const { home, env } = exampleHome();
  const { errors, warnings, agents } = await checkHome(placeOf(home, { env }), loadSetup);
  expect([errors, warnings, agents.length]).toEqual([[], [], 9]);
});

test('each of its agents does its job, and asks a model only when there is news', async () => {
  const { home, edit, env } = exampleHome();
  const [routes, disk] = [{ '/': feedOf('10.1') }, scratchFolder()];
  const [site, secure] = [await startSite(routes), createServer(selfSigned()).listen(0, '127.0.0.1')];
  onTestFinished(() => secure.close());
  await once(secure, 'listening');
  home.write('arnes.yaml', stringify({ ...parse(home.read('arnes.yaml')), telegram: undefined }));
  edit('releases', /https:\S+/g, site.url);
  edit('certificate', 'example.com:443', `127.0.0.1:${secure.address().port}`);
  edit('disks', '85]', '0]');
  home.write('systemctl', '');
  home.write('journalctl', '');
  home.write('apt', 'openssl/stable-security 3.0.17 arm64 [upgradable from: 3.0.16]');
  const fleet = await startFleet(home, {
    env,
    standIn: 'cheap',
    script: ({ task, tools, step }) =>
      tools.includes('file_write') && step === 0
        ? calls(['file_write', { path: 'logbook.md', content: 'A week.', append: true }])
        : `Of ${task}`,
  });
  const fire = async (agent) => (await fleet.traceWhenEnded(await fleet.trigger(agent))).run;
  const reasons = (...agents) => Promise.all(agents.map(async (agent) => (await fire(agent)).reason));

  expect((await fire('disks')).output).toMatch(/^\/.* is \d+% full\.$/m);
  expect(await fire('certificate')).toMatchObject({ outcome: 'done', output: '' });
  edit('certificate', '14]', '36500]');
  expect((await fire('certificate')).output).toContain('expires on Dec 31 23:59:59 2099');

  const watchers = ['services', 'releases', 'updates', 'logs'];
  expect(await reasons(...watchers)).toEqual(['answered', 'answered', 'answered', 'not_woken']);
  expect(await reasons(...watchers)).toEqual(['unchanged', 'unchanged', 'unchanged', 'not_woken']);
  home.write('systemctl', 'nginx.service loaded failed failed A web server');
  home.write('journalctl', 'sda: I/O error\nsda: I/O error');
  routes['/'] = feedOf('10.2', '10.1');
  expect((await fire('services')).output).toContain('+nginx.service');
  expect((await fire('releases')).output).toMatch(/^\+.*10\.2/m);
  expect((await fire('logs')).output).toContain('2 sda: I/O error');
  expect((await fire('week')).output).toMatch(/% full.*nginx.*I\/O error.*openssl.*10\.2/s);
  expect(home.read('workspace/week/logbook.md')).toBe('A week.');

  edit('backup', '/mnt/backup/arnes', disk);
  expect([(await fire('backup')).outcome, readdirSync(disk).length]).toEqual(['done', 1]);
  edit('backup', disk, `${disk}/not/mounted`);
  expect((await fire('backup')).outcome).toBe('failed');
  const [{ runId }] = await fleet.history.newest(1, 'medic');
  expect((await fleet.traceWhenEnded(runId)).run.output).toContain(`${disk}/not`);
});
