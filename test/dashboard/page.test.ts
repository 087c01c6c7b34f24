import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { listMemory } from '../../app/operations/memory.ts';
import { announceAside } from '../../src/store/presence.ts';
import { launchChromium, whyNoChromium } from '../support/chromium.ts';
import { cliOf } from '../support/cli.ts';
import { calls, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';

const PHONE = { width: 340, height: 700 };
const MARKUP = '<img src=x onerror=alert(1)>';

let browser;

/** A page that has logged in. `faults` gathers its errors, its breaches of the policy, its dialogs and its requests to elsewhere. */
async function open(loginUrl) {
  const context = await browser.newContext({ viewport: { width: 1366, height: 768 } });
  onTestFinished(() => context.close());
  context.setDefaultTimeout(90_000);
  const [page, faults, { origin }] = [await context.newPage(), [], new URL(loginUrl)];
  context.on('request', (request) => new URL(request.url()).origin === origin || faults.push(request.url()));
  // Chromium reports each breach of the policy as an error on the console.
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(`dialog: ${dialog.message()}`));
  await page.goto(loginUrl);
  await page.getByRole('navigation').waitFor();

  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  return {
    page,
    faults,
    button,
    link: (name) => page.getByRole('link', { name }).first(),
    see: (text, within = page) => within.getByText(text).first().waitFor(),
    go: (path) => page.goto(`${origin}/#/${path}`),
    api: async (path) => (await context.request.get(`${origin}/api/${path}`)).json(),
    /** Presses a button, and then its namesake in the question that it asks. */
    insist: async (name, within) => {
      await button(name, within).click();
      await button(name, page.getByRole('dialog')).click();
    },
    /** As when the tab is shown again, which spares the test the wait for the next poll. */
    wake: () => page.evaluate(() => document.dispatchEvent(new Event('visibilitychange'))),
    overflow: () => page.evaluate(() => document.body.scrollWidth - document.body.clientWidth),
  };
}

describe.skipIf(whyNoChromium())("the dashboard's page, in Chromium", () => {
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  test('in the demo, the owner finds why an agent is degraded, approves a call and halts the fleet', async () => {
    const demo = cliOf(makeHome(), { LC_ALL: 'C' }).start(['demo', '--for', '10m', '--json']);
    await expect.poll(() => demo.seen.stderr).toMatch(/http:\S+\n/);
    const { page, faults, button, link, see, go, api, insist, wake, overflow } = await open(
      /http:\S+/.exec(demo.seen.stderr)[0],
    );
    const group = (name) => page.getByRole('region', { name });

    await group('Dead').getByRole('link', { name: 'forecast' }).waitFor();
    await see('Its costs are make-believe');
    expect(await page.locator('.tile').count()).toBe(58);
    expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBe(768);

    // The first click gives the reason, and the second the call that failed.
    await group('Degraded').getByRole('link', { name: 'printer-watch' }).click();
    await see('Why it is degraded');
    await see(/^printer_status failed: .*no printer is connected/, page.locator('.callout'));
    await link('See that run').click();
    await see("I need the printer's status.");
    await see('no printer is connected', page.locator('.call .code'));

    await link('Approvals').click();
    const card = page.getByRole('article', { name: 'assistant post_publish' });
    await see('This tool is red', card);
    await see('which is private', card);
    const [{ args, runId }] = await api('approvals');
    expect(await card.locator('.string').textContent()).toBe(args.text);
    await button('Approve', card).click();
    await see('Approved.', card);
    await expect.poll(async () => (await api(`runs/${runId}`)).run.outcome).toBe('done');
    await link(/^run /).click();
    await see('→ Published.');
    await see('post_publish, by the owner (dashboard)');

    await insist('Halt');
    await see('Halted', page.getByRole('banner'));
    expect(await api('status')).toMatchObject({ halted: true });

    const [scouted] = await api('runs?agent=scout');
    await go(`runs/${scouted.runId}`);
    await see(`One feed had markup in it: ${MARKUP}`);
    await see(`yields. ${MARKUP}`, page.locator('.step .researcher').nth(1).locator('.step'));
    expect(await page.locator('main img').count()).toBe(0);

    await page.setViewportSize(PHONE);
    for (const [path, text] of [
      [`runs/${scouted.runId}`, 'What is new about panels?'],
      ['fleet', 'studio-uptime'],
      ['agents/forecast', 'rejects this request'],
      ['agents/attic-brief', '100%'],
      ['approvals', 'No approval is pending.'],
      ['runs', 'Older runs'],
      ['charts', 'printer_status'],
      ['supervision', 'studio-uptime'],
      ['memory', 'Facts'],
    ]) {
      await go(path);
      await see(text);
      await page.getByText('Loading…').first().waitFor({ state: 'detached' });
      expect(await overflow(), path).toBe(0);
    }

    await insist('Lift the halt');
    await button('Halt').waitFor();
    expect(await api('status')).toMatchObject({ halted: false });
    expect(faults).toEqual([]);

    const summary = JSON.parse((await demo.kill('SIGINT')).stdout);
    expect(summary).toMatchObject({ agentsRun: 58, costUsd: 0, outcomes: { failed: 1 } });
    expect(summary.scriptedCostUsd).toBeGreaterThan(0);
    await wake();
    await see('The hub cannot be reached.', page.getByRole('alert'));
  });

  test('in Spanish, on a phone, it hides nothing, bears a long run, and leaves the owner undisturbed', async () => {
    const home = makeHome({
      'arnes.yaml': 'language: es',
      'tools/ledger.mjs': LEDGER_TOOLS,
      'tools/dump.mjs': `export default { name: 'dump', description: 'Dumps.', risk: 'green', timeout: '1m', input: { type: 'object' },
        run: ({ n }) => n === 0 ? 'x'.repeat(999_990) + 'THE END' : 'result ' + 'abcdefghijklmnopqrstuvwxyz'.slice(n % 26) + n };`,
      'agents/disco.md': agentFile('before: [echo, "[SILENT]"]\ncommand: [df, -h]', ''),
      'agents/año.md': agentFile('tools: [wipe, dump]\nlimits: { steps: 300 }'),
    });
    const sly = `pay\u202egpj.exe\u200b ${MARKUP} ${'long'.repeat(2000)} last`;
    const script = ({ task, step }) => {
      if (task.includes('Wipe')) return step === 0 ? calls(['wipe', { what: sly }]) : 'Fine.';
      return task.includes('Dump') && step < 200 ? calls(['dump', { n: step }]) : 'Dumped.';
    };
    const fleet = await startFleet(home, { script });
    const { page, faults, button, link, see, go, insist, wake, overflow } = await open(fleet.hub.loginUrl);
    await page.setViewportSize(PHONE);

    await link('Aprobaciones').click();
    await see('No hay aprobaciones pendientes.');
    const first = await fleet.askedBy(await fleet.begin('año', 'Wipe.'));
    const second = await fleet.askedBy(await fleet.begin('año', 'Wipe again.'));
    await wake();
    const card = page.getByRole('article').filter({ hasText: second.id });
    expect(await card.locator('.string').textContent()).toBe(
      sly.replace('\u202e', '⟨U+202E⟩').replace('\u200b', '⟨U+200B⟩'),
    );
    expect(await overflow()).toBe(0);

    // The approval above it is answered elsewhere, and its buttons stay where they were.
    await button('Denegar', card).focus();
    const place = await button('Denegar', card).boundingBox();
    await fleet.answer(first, 'denied');
    await wake();
    await see('Ya no está pendiente.');
    expect(await button('Denegar', card).boundingBox()).toEqual(place);
    await button('Denegar', card).click();
    await see('Denegada.', card);
    await fleet.traceWhenEnded(second.runId);
    expect(home.read('ledger')).toBe('');

    await link('Flota').click();
    await link('año').click();
    await button('Pausar').click();
    await see('en pausa');
    await button('Ejecutar').click();
    await see('Dumped.');
    await go(`runs/${await fleet.enqueue('año', 'Later.')}`);
    await see('Espera, porque su agente está en pausa.');
    await go('agents/año');
    await button('Reanudar').click();
    await expect
      .poll(async () => (await fleet.status()).agents[0])
      .toMatchObject({ paused: false, pending: 0 });

    const { run } = await fleet.run('año', 'Dump.');
    await go(`runs/${run.runId}`);
    await see('Dumped.');
    expect(await page.locator('.step').count()).toBe(201);
    await page.locator('.call summary').first().click();
    await button('Cargar la llamada entera').click();
    for (let more = 0; more < 2; more++) await button(/^Mostrar más/).click();
    await see(/xTHE END$/);
    expect(await overflow()).toBe(0);

    // A poll leaves what was opened, what was typed, and the focus.
    const why = page.getByLabel('Por qué (opcional)');
    await page.getByRole('radio', { name: '4' }).check();
    await why.fill('Largo');
    await Promise.all([page.waitForResponse(/timeline/), wake()]);
    await page.keyboard.type(' pero bien\n');
    await see('4/5 Largo pero bien');
    await see(/xTHE END$/);

    const facts = async () =>
      (await listMemory({ redis: fleet.redis, clock: Date.now })).facts.map(({ text }) => text);
    await link('Memoria').click();
    await page.getByLabel('Algo que recordar').fill(`Mi gata es ${MARKUP}`);
    await button('Añadir').click();
    await see(`Mi gata es ${MARKUP}`, page.getByRole('listitem'));
    await button('Editar').click();
    await page.getByLabel('Texto del hecho').fill('Mi gata es Inés');
    await button('Guardar').click();
    await expect.poll(facts).toEqual(['Mi gata es Inés']);
    await insist('Olvidar');
    await see('No hay nada en la memoria.');
    expect(faults).toEqual([]);

    await go('agents/disco');
    await see('df -h');
    await button('Ejecutar').click();
    await see('`before` found nothing to do');
    await see('[SILENT]', page.locator('.event[data-tone=quiet]'));

    const aside = await announceAside(fleet.redis, `its copy lacks ${MARKUP}`);
    await go('supervision');
    await wake();
    await see(`no toma ejecuciones: its copy lacks ${MARKUP}`);
    await aside.stop();

    await button('Salir').click();
    await page.getByLabel('Token').waitFor();
    expect([await page.context().cookies(), await page.evaluate(() => localStorage.length)]).toEqual([[], 0]);
    await page.goto(fleet.hub.loginUrl);
    await page.getByRole('navigation').waitFor();

    await page.evaluate(() => localStorage.setItem('arnes-key', "another port's"));
    await insist('Detener');
    await see('puede mirar pero no actuar', page.getByRole('alert'));
    await page.context().clearCookies();
    await wake();
    await see('Tu sesión ha caducado.', page.getByRole('alert'));
  });
});
