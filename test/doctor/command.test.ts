import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cliOf, launch, ROOT } from '../support/cli.ts';
import { startApi } from '../support/json-api.ts';
import { like, patient } from './patient.ts';

const commandOn = ({ home, systemd }) => cliOf(home, systemd.env);

test('a new home passes, and is left as it was', async () => {
  const fresh = patient();
  const { code, stdout } = await commandOn(fresh).arnes('doctor');
  expect(stdout).toMatch(/! process: No hub is running.*\n {4}→ Run `arnes service install`.*✓ 0 problems/s);
  expect([code, existsSync(fresh.home.data)]).toEqual([0, false]);
});

test('a frozen hub and a silent provider are problems, and hold nothing up', async () => {
  const provider = await startApi(
    () => ({ status: 200, body: {} }),
    () => ({}),
  );
  provider.fail({ hang: true });
  const models = { m: { baseUrl: provider.url, model: 'm', price: 'free' } };
  const { arnes, serve } = commandOn(patient({ http: { port: 0 }, models }));
  const hub = await serve();
  hub.child.kill('SIGSTOP');
  const { code, stdout } = await arnes('doctor', '--json', '--timeout', '6s').finally(() =>
    hub.child.kill('SIGCONT'),
  );
  const { ok, findings } = JSON.parse(stdout);
  expect([code, ok]).toEqual([1, false]);
  expect(findings.filter(({ level }) => level === 'problem')).toMatchObject([
    { area: 'hub', remedy: expect.stringContaining('frozen') },
    { area: 'keys', message: 'No answer came in 6s.' },
  ]);
});

test('a tool that never loads is reported as a mistake in the home', async () => {
  const stuck = patient({}, { 'tools/stuck.mjs': 'await new Promise(() => {});' });
  const { code, stdout } = await commandOn(stuck).arnes('doctor', '--timeout', '1s');
  expect(stdout).toMatch(/does not load.*tools\/.*\ndisk\n/s);
  expect(code).toBe(2);
});

test('code that never yields is ended from another thread', async () => {
  const script = `import(${JSON.stringify(`${ROOT}dist/app/doctor/backstop.js`)}).then(({ killAfter }) => {
    killAfter(10, 'blocked');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  })`;
  expect(await launch([process.execPath, '-e', script]).ended).toMatchObject({
    code: null,
    stderr: 'blocked',
  });
});

test.each([
  ['a misspelt key', { 'arnes.yaml': 'timezon: UTC' }, /timezone/],
  ['bad YAML', { 'arnes.yaml': 'a: [' }, /not valid YAML/],
  ['a bad .env', { '.env': 'pasted-secret-0123456789' }, /\.env:1/],
  [
    'a tool that throws its secret',
    { '.env': 'A=pasted-secret-0123456789', 'tools/t.mjs': 'throw new Error("pasted-secret-0123456789")' },
    /\[secret\]/,
  ],
  [
    'a secret where it does not fit',
    { 'arnes.yaml': 'telegram: { token: "pasted-secret 0123456789", owner: 1 }' },
    /telegram.token/,
  ],
])(
  'with %s the mistake is named, no secret is, and the machine is still examined',
  async (_, files, cause) => {
    const found = await patient({}, files).lines(['settings', 'disk', 'clock']);
    expect(found).toEqual(like(cause, /^skipped the rest/, / room: /, /^ok time/));
    expect(found.join()).not.toContain('pasted-secret');
  },
);
