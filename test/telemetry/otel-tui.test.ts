// Opt-in, and it needs tmux: ARNES_TEST_OTEL_TUI=/path/to/otel-tui npm test -- otel-tui
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../support/free-port.ts';
import { scratchFolder } from '../support/home.ts';
import { ERRAND_TREE, errandHome } from './errand.ts';
import { tracedFleet } from './traced-fleet.ts';

const program = process.env.ARNES_TEST_OTEL_TUI;

/** otel-tui is OpenTelemetry's collector with a screen, and the screen is its only output. */
async function startViewer() {
  const socket = join(scratchFolder(), 'tmux');
  const tmux = (...args) => execFileSync('tmux', ['-u', '-S', socket, ...args], { encoding: 'utf8' });
  const [http, grpc] = [await freePort(), await freePort()];
  const flags = `--host 127.0.0.1 --http ${http} --grpc ${grpc} --disable-internal-metrics`.split(' ');
  tmux('new-session', '-d', '-x', '260', '-y', '100', program, ...flags);
  onTestFinished(() => void tmux('kill-session'));
  const url = `http://127.0.0.1:${http}`;
  await expect.poll(async () => (await fetch(`${url}/v1/traces`)).status).toBe(405);
  return { url, press: (key) => tmux('send-keys', key), screen: () => tmux('capture-pane', '-p') };
}

test.runIf(program).each(['http/protobuf', 'http/json'])(
  'otel-tui shows the tree of a run that it got as %s',
  async (protocol) => {
    const viewer = await startViewer();
    const { home } = await errandHome();
    const fleet = await tracedFleet(home, {
      OTEL_EXPORTER_OTLP_ENDPOINT: viewer.url,
      OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
    });
    const runId = await fleet.enqueue('a');
    await fleet.answer(await fleet.askedBy(runId), 'approved');
    await fleet.traceWhenEnded(runId);
    await fleet.finish();

    await expect.poll(viewer.screen).toContain('enqueue a');
    viewer.press('Enter');
    // A row is its indentation, a branch, a mark if it has children, its name and its duration.
    const rows = () =>
      [...viewer.screen().matchAll(/^││(?:( *)└)?[▼ ](\w+ [\w/-]+)/gm)].map(
        ([, indent, name]) => '  '.repeat(indent === undefined ? 0 : indent.length + 1) + name,
      );
    await expect.poll(rows).toEqual(ERRAND_TREE);
  },
);
