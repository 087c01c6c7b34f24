/** A real Radicale on loopback: the system's, or Debian's from the user's cache. */
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { idOf } from '../../src/connectors/calendar/dav/store.ts';
import { writeZone } from '../../src/connectors/calendar/ical/vtimezone.ts';
import { namedZone } from '../../src/connectors/wall-clock.ts';
import { rootOf } from './debian.ts';

const ROOT = rootOf('radicale');

/** Debian's Python, with what was unpacked before its own packages. The `python3` on PATH may be another, which has neither. */
export function debianPython() {
  const unpacked = join(ROOT, 'usr/bin/python3');
  const triplet = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-linux-gnu`;
  const libraries = ['usr/lib', 'lib'].map((folder) => join(ROOT, folder, triplet));
  const env = {
    LC_ALL: 'C.UTF-8',
    PYTHONPATH: join(ROOT, 'usr/lib/python3/dist-packages'),
    PYTHONNOUSERSITE: '1',
    LD_LIBRARY_PATH: libraries.join(delimiter),
  };
  return { program: existsSync(unpacked) ? unpacked : '/usr/bin/python3', env };
}

let runs = false;

function whyNot() {
  if (runs) return undefined;
  const { program, env } = debianPython();
  const { status, stderr, error } = spawnSync(program, ['-c', 'import radicale'], { env, encoding: 'utf8' });
  runs = status === 0;
  return runs ? undefined : `radicale cannot run: ${error?.message ?? stderr.trim().split('\n').at(-1)}`;
}

export const RADICALE = { name: 'radicale', suites: 'the calendar', whyNot };

/** One server holds any number of accounts. The caller stops it. */
export async function startRadicale() {
  const folder = mkdtempSync('/tmp/arnes-radicale-');
  const [users, config] = [join(folder, 'users'), join(folder, 'config')];
  writeFileSync(users, '');
  writeFileSync(
    config,
    `[server]\nhosts = 127.0.0.1:0\nmax_connections = 0
[auth]\ntype = htpasswd\nhtpasswd_filename = ${users}\nhtpasswd_encryption = plain\ndelay = 0
[storage]\nfilesystem_folder = ${folder}/collections
[logging]\nlevel = info\n`,
  );
  const { program, env } = debianPython();
  // Python's queue of 5 waiting connections would make a burst of clients wait for seconds.
  const main = `import runpy, socketserver
socketserver.TCPServer.request_queue_size = 256
runpy.run_module('radicale', run_name='__main__')`;
  const child = spawn(program, ['-c', main, '--config', config], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const closed = once(child, 'close');
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const port = await new Promise((resolve, reject) => {
    let last = '';
    createInterface(child.stderr).on('line', (line) => {
      last = line;
      const listening = /Listening on .*:(\d+)'/.exec(line);
      if (listening) resolve(listening[1]);
    });
    closed.then(() => reject(new Error(`Radicale ended: ${last}`)), reject);
  });

  const url = `http://127.0.0.1:${Number(port)}/`;
  let accounts = 0;
  return {
    url,
    /** A new, empty account. The first of its `calendars` is the default for new events. */
    async account({ user = `ana${++accounts}@home.test`, calendars = ['Personal'] } = {}) {
      const password = `password-of-${user.replace('@', '-')}`;
      appendFileSync(users, `${user}:${password}\n`);
      const account = accountAt({ url, user, password, default: calendars[0] });
      for (const name of calendars) await account.makeCalendar(name);
      return account;
    },
    async stop() {
      process.off('exit', kill);
      kill();
      await closed;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Talks to the server without the product's client. What it reads comes unfolded, with \n between lines. */
function accountAt(settings) {
  const { url, user, password } = settings;
  const authorization = `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
  const request = async (method, path, body) => {
    const response = await fetch(`${url}${user}/${path}`, { method, body, headers: { authorization } });
    const text = await response.text();
    if (method === 'GET' && response.status === 404) return undefined;
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text.replace(/\r\n[ \t]/g, '').replaceAll('\r\n', '\n');
  };
  return {
    /** For `calendar:` in arnes.yaml. */
    settings,
    user,
    authorization,
    makeCalendar: (name) =>
      request(
        'MKCALENDAR',
        `${name}/`,
        `<mkcalendar xmlns="urn:ietf:params:xml:ns:caldav" xmlns:D="DAV:"><D:set><D:prop><D:displayname>${name}</D:displayname></D:prop></D:set></mkcalendar>`,
      ),
    /** Stores the `vevent`s of one event: the series, and its changed occurrences. */
    put: (events, calendar = settings.default) =>
      request(
        'PUT',
        `${calendar}/${/^UID:(.*)$/m.exec([events].flat().join('\n'))[1]}.ics`,
        vcalendar(zonesIn(events), events),
      ),
    /** What the tools call an event that was `put`. An occurrence adds its first start: `_20270105T120000Z`. */
    id(uid, calendar = settings.default) {
      const folder = new URL(`${url}${user}/${calendar}/`);
      return idOf(folder, new URL(`${uid}.ics`, folder));
    },
    /** Undefined if there is no such event. */
    get: (uid, calendar = settings.default) => request('GET', `${calendar}/${uid}.ics`),
    /** The text of each VEVENT in a calendar. */
    events: async (calendar = settings.default) =>
      (await request('GET', `${calendar}/`)).match(/^BEGIN:VEVENT.*?^END:VEVENT/gms) ?? [],
  };
}

/** Radicale may refuse a TZID that is not spelled out. */
const zonesIn = (events) =>
  [...new Set(String(events).match(/(?<=TZID=)[\w/]+/g))].map((name) =>
    String(writeZone(name, namedZone(name), Date.UTC(2025, 0))).trimEnd(),
  );

/** `vevent('lunch', 'SUMMARY:Lunch', 'DTSTART:20270105T120000Z')` */
export const vevent = (uid, ...lines) =>
  ['BEGIN:VEVENT', `UID:${uid}`, 'DTSTAMP:20260101T000000Z', ...lines.flat(), 'END:VEVENT'].join('\r\n');

export const vcalendar = (...components) =>
  ['BEGIN:VCALENDAR', 'VERSION:2.0', 'PRODID:-//test//EN', ...components.flat(), 'END:VCALENDAR', ''].join(
    '\r\n',
  );
