/**
 * Keeps what V8 compiles of a packed file, so that the next command need not compile it again. The cache lies beside
 * the file, since whoever can write there can change the code itself. It only saves time: any trouble with it is a miss.
 */
import { createRequire } from 'node:module';
import { flagsSet, underSteadyFlags } from './engine.ts';

// To import these would also load all that their exports lead to, such as fs.promises and Web Crypto.
const require = createRequire(import.meta.url);
const fs = require('node:fs') as typeof import('node:fs');
const { createHash } = require('node:crypto') as typeof import('node:crypto');
const { Script } = require('node:vm') as typeof import('node:vm');

const DIGEST_CHARS = 40;

const digestOf = (...parts: (string | Buffer)[]): string =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha1')).digest('hex');

/** V8 takes only what the same version made under the same flags, so each has a cache of its own. */
const ENGINE = digestOf(
  JSON.stringify([process.version, process.arch, process.execArgv, process.env.NODE_OPTIONS, flagsSet]),
).slice(0, 8);

interface Cache {
  /** V8 compiles a function when it is first called. These are the uses whose functions are in the cache. */
  uses: string[];
  code: Buffer;
}

export interface Compiled {
  /** The value of the file's last expression. */
  value: unknown;
  /** Adds to the cache what has been compiled by now, unless it holds this use already. */
  keep(use: string): void;
}

export function runCached(file: string): Compiled {
  const path = `${file}.${ENGINE}.cache`;
  const source = fs.readFileSync(file);
  const sourceDigest = digestOf(source);
  const cache = read(path, sourceDigest, fs.statSync(file).uid);
  const script = underSteadyFlags(
    () => new Script(source.toString(), { filename: file, cachedData: cache?.code }),
  );
  const uses = cache && !script.cachedDataRejected ? cache.uses : [];
  return {
    value: script.runInThisContext(),
    keep(use) {
      if (uses.includes(use)) return;
      uses.push(use);
      write(path, sourceDigest, () => ({ uses, code: underSteadyFlags(() => script.createCachedData()) }));
    },
  };
}

/** V8 trusts a cache blindly, and of its source it compares only the length. So the digest covers both. */
function read(path: string, sourceDigest: string, codeOwner: number): Cache | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW);
    const { uid, mode } = fs.fstatSync(descriptor);
    if (![0, codeOwner, process.geteuid?.()].includes(uid) || mode & 0o022) return undefined;
    const whole = fs.readFileSync(descriptor);
    const body = whole.subarray(DIGEST_CHARS);
    if (whole.toString('latin1', 0, DIGEST_CHARS) !== digestOf(sourceDigest, body)) return undefined;
    const lineEnd = body.indexOf('\n');
    return { uses: body.toString('utf8', 0, lineEnd).split(' '), code: body.subarray(lineEnd + 1) };
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

function write(path: string, sourceDigest: string, make: () => Cache): void {
  const draft = `${path}.${process.pid}`;
  try {
    // This comes first, so that an installation that cannot be written costs nothing more.
    fs.writeFileSync(draft, '', { flag: 'wx', mode: 0o644 });
    try {
      const { uses, code } = make();
      const body = Buffer.concat([Buffer.from(`${uses.join(' ')}\n`), code]);
      fs.appendFileSync(draft, Buffer.concat([Buffer.from(digestOf(sourceDigest, body)), body]));
      fs.renameSync(draft, path);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  } catch {
    // The next command compiles the file again.
  }
}
