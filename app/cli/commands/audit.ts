import { Argument, type Command } from 'commander';
import type { Verification } from '../../../src/governance/audit/verify.ts';
import { visible } from '../../../src/security/visible.ts';
import { localTime } from '../../../src/system/clock.ts';
import { count, shortId } from '../../../src/system/text.ts';
import { type Audited, listAudit, verifyAudit } from '../../operations/audit.ts';
import { invocation, wholeNumber } from '../invocation.ts';
import { type Colours, cell, colours, printable, table } from '../output/terminal.ts';
import { withStore } from '../with-store.ts';

export function define(command: Command): void {
  command
    .description('list the audit log, or check its chain of hashes')
    .addArgument(new Argument('[verify]', 'check the chain instead').choices(['verify']))
    .option('--agent <name>', 'only the entries of this agent')
    .option('--limit <n>', 'how many of the latest', wholeNumber(1_000_000), 50)
    .action((verify: string | undefined, { agent, limit }: { agent?: string; limit: number }) => {
      const { place, print } = invocation(command);
      const c = colours(process.stdout);
      return withStore(
        place,
        async ({ redis, timezone }) => {
          if (verify) {
            const verification = await verifyAudit(redis, place.home);
            process.exitCode = verification.ok ? 0 : 1;
            return print(verification, () => verificationText(verification, c));
          }
          const entries = await listAudit(redis, place.home, { limit, agent: agent?.normalize() });
          print(entries, () => (entries.length > 0 ? entriesTable(entries, timezone, c) : 'No entries.'));
        },
        { archives: true },
      );
    });
}

function verificationText({ records, pruned, head, flaw, warnings }: Verification, c: Colours): string {
  const where = flaw?.file ? ` See line ${flaw.line} of data/audit/${flaw.file}.` : '';
  const verdict = flaw
    ? `${c.red('✗')} The chain is broken: ${flaw.detail}.${where}`
    : `${c.green('✓')} The chain holds, with ${count(records, 'record')}${pruned ? `, after the ${pruned} that retention has removed` : ''}.${head ? ` Its head is ${head}.` : ''}`;
  return [...warnings.map((warning) => `${c.yellow('warning:')} ${printable(warning)}`), verdict].join('\n');
}

function entriesTable(entries: Audited[], timezone: string, c: Colours): string {
  const rows = entries.map(
    ({ seq, at, type, agent = '', runId = '', tool, risk, args, approvalId, by, detail }) => [
      String(seq ?? '-'),
      c.dim(localTime(Date.parse(at), timezone).slice(5)),
      type,
      cell(agent, 64),
      shortId(runId),
      [
        tool,
        type === 'call' && `(${risk})`,
        detail,
        approvalId && `[${approvalId}]`,
        by && `by ${by}`,
        args !== undefined && visible(typeof args === 'string' ? args : JSON.stringify(args)),
      ]
        .filter(Boolean)
        .join(' '),
    ],
  );
  return table(c, ['#', 'WHEN', 'WHAT', 'AGENT', 'RUN', 'DETAIL'], rows);
}
