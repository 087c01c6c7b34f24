/** A Redis's address. Its password may hold any character, as `${NAME}` fills it in unescaped, so no URL parser sees it. */

export interface Address {
  /** The address with no user and no password. */
  server: string;
  username?: string;
  /** What the password may mean, likeliest first: `%40` is an escaped `@`, unless the server refuses that. */
  passwords: string[];
}

export const isSocket = (address: string): boolean => address.startsWith('/');

const QUERY_PASSWORD =
  /^(?:\/[^?]*|rediss?:\/\/(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d+)?(?:\/\d*)?)\?(?:.*&)?password=([^&]*)/s;

export function parseAddress(address: string): Address {
  // ioredis also takes a password from the query.
  const inQuery = QUERY_PASSWORD.exec(address)?.[1];
  if (inQuery !== undefined) return { server: address, passwords: [unescaped(inQuery)] };
  const [, scheme = '', user = '', password = '', rest] =
    /^(rediss?:\/\/)([^:]*)(?::(.*))?@([^@]*)$/s.exec(address) ?? [];
  if (rest === undefined) return { server: address, passwords: [] };
  return {
    server: scheme + rest,
    username: unescaped(user) || undefined,
    passwords: password ? [...new Set([unescaped(password), password])] : [],
  };
}

/** An address that is safe to print. */
export const withoutPassword = (address: string): string => parseAddress(address).server.replace(/\?.*/s, '');

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
