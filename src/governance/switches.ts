/** Turns one of the owner's switches, and records that in the audit log, in one step. */
import { type AuditEntry, audited, storedEntry } from '../journal/audit-entry.ts';
import { type Redis, script } from '../store/connection.ts';
import { keys } from '../store/keys.ts';

const turnScript = script(
  ['switch', 'audit'],
  ['command', 'member', 'value', 'entry'],
  `
  local changed = redis.call(arg.command, key.switch, arg.member, unpack(arg.value == '' and {} or {arg.value}))
  if changed == 1 then ${audited('arg.entry')} end
  return changed`,
);

type Turn = [command: 'SADD' | 'SREM' | 'HSETNX' | 'HDEL', key: string, member: string, value?: number];

/** False if it stood so already, and then nothing is recorded. */
export async function turn(
  redis: Redis,
  [command, key, member, value]: Turn,
  entry: Omit<AuditEntry, 'v'>,
): Promise<boolean> {
  const args = { command, member, value: value ?? '', entry: storedEntry(entry) };
  return (await turnScript(redis, { switch: key, audit: keys.audit }, args)) === 1;
}
