import type { Command } from 'commander';
import { DiskFull } from '../../../src/store/room.ts';
import { adoptZone } from '../../../src/system/clock.ts';
import { fleetStatus } from '../../operations/status.ts';
import { attach } from '../../runtime/attach.ts';
import { alignWithHub } from '../../runtime/reload.ts';
import { invocation } from '../invocation.ts';
import { statusText } from '../output/status-text.ts';
import { colours } from '../output/terminal.ts';
import { loadContained } from '../owners-code.ts';

export function define(command: Command): void {
  command.description('show the fleet at a glance').action(async () => {
    const { place, print } = invocation(command);
    const setup = await loadContained(place);
    adoptZone(setup.settings.timezone);
    const attachment = await attach(setup).catch((error: unknown) => {
      if (!(error instanceof DiskFull)) throw error;
      // With no Redis, this is all that can be known.
      print({ halted: true, haltedBy: 'disk', diskFull: error.message }, () => error.message);
    });
    if (!attachment) return;
    try {
      await alignWithHub(setup, attachment.redis);
      const now = place.clock();
      const status = await fleetStatus(attachment, setup, now);
      print(status, () => statusText(status, now, colours(process.stdout)));
    } finally {
      await attachment.stop();
    }
  });
}
