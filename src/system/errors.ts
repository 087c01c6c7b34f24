import { inspect } from 'node:util';

/** What was typed or configured is wrong. The message is for the owner, and the exit code is 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}

/** The request was sound, but the machine or the data is in the way. The message is for the owner. */
export class Obstacle extends Error {
  override name = 'Obstacle';
}

/** Reads one property of a thrown value, which can be anything. */
export function propertyOf(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;
}

export function messageOf(error: unknown): string {
  const message = propertyOf(error, 'message');
  if (typeof message === 'string' && message !== '') return message;
  return codeOf(error) ?? (typeof error === 'string' ? error : inspect(error, { depth: 2 }));
}

/** The system's code for an error, such as `ENOENT`, wherever in its chain of causes it stands. */
export function codeOf(error: unknown, depth = 5): string | undefined {
  const code = propertyOf(error, 'code');
  if (typeof code === 'string') return code;
  return depth > 0 && error !== undefined ? codeOf(propertyOf(error, 'cause'), depth - 1) : undefined;
}

const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/;

export const neverConnected = (error: unknown): boolean => NEVER_CONNECTED.test(codeOf(error) ?? '');

/** Gives undefined for a file that is not there; any other error stays an error. */
export function ifExists<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
