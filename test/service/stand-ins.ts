/** Stand-ins for the programs that would speak to this machine's own systemd. */
import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { makeHome } from '../support/home.ts';

const USUAL = {
  systemctl: '',
  loginctl: 'echo yes',
  timedatectl: 'echo yes',
};

/** Each is a line of shell, which runs after its command line is noted in `asked()`. */
export function standIns(scripts = {}) {
  const folder = makeHome();
  const set = (more) => {
    for (const [name, script] of Object.entries(more)) {
      folder.write(
        `bin/${name}`,
        `#!/bin/sh\necho "${name} $*" >> ${folder.root}/asked\n${String(script)}\n`,
      );
      chmodSync(join(folder.root, 'bin', name), 0o755);
    }
  };
  set({ ...USUAL, ...scripts });
  return {
    env: {
      PATH: [join(folder.root, 'bin'), process.env.PATH].join(delimiter),
      XDG_CONFIG_HOME: join(folder.root, 'config'),
    },
    set,
    asked: () => folder.lines('asked'),
    units: makeHome({}, join(folder.root, 'config/systemd/user')),
  };
}
