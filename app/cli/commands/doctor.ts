import { type Command, InvalidArgumentError } from 'commander';
import { MINUTE, parseDuration, SECOND } from '../../../src/config/duration.ts';
import { killAfter } from '../../doctor/backstop.ts';
import { examine } from '../../doctor/doctor.ts';
import { invocation } from '../invocation.ts';
import { doctorText } from '../output/doctor-text.ts';
import { colours } from '../output/terminal.ts';
import { loadContained } from '../owners-code.ts';

const TIMEOUT_MS = 20 * SECOND;

const BLOCKED =
  'error: The examination is blocked, and so would the hub be. Look for a file in tools/ that never finishes loading, or a mount that does not answer.\n';

function timeout(text: string): number {
  const ms = parseDuration(text) ?? 0;
  if (ms >= SECOND && ms <= 10 * MINUTE) return ms;
  throw new InvalidArgumentError('Expected a duration from 1s to 10m.');
}

export function define(command: Command): void {
  command
    .description('look for what stops the fleet, or soon will, and say how to mend it')
    .option('--offline', 'ask no provider or service, and start no MCP server')
    .option('--timeout <duration>', 'how long to wait for each answer (default: 20s)', timeout)
    .action(
      async ({
        offline = false,
        timeout: timeoutMs = TIMEOUT_MS,
      }: {
        offline?: boolean;
        timeout?: number;
      }) => {
        const { place, print } = invocation(command);
        // Four steps follow one another, and the sandbox's trial has a limit of its own.
        killAfter(4 * timeoutMs + 20 * SECOND, BLOCKED);
        const report = await examine(place, loadContained, { offline, timeoutMs });
        print(report, () => doctorText(report, colours(process.stdout)));
        const isMisconfigured = report.findings.some(
          ({ area, level }) => area === 'settings' && level === 'problem',
        );
        process.exitCode = isMisconfigured ? 2 : report.ok ? 0 : 1;
      },
    );
}
