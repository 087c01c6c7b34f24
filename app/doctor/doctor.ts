/** Looks for whatever stops the fleet, or soon will. It calls no model, and sends nothing to anybody. */
import { statSync } from 'node:fs';
import { requireHome } from '../../src/config/home.ts';
import { Obstacle } from '../../src/system/errors.ts';
import { shorten } from '../../src/system/text.ts';
import type { Place, Setup } from '../operations/fleet.ts';
import { clockProbes } from './clock.ts';
import { connectorProbes } from './connectors.ts';
import { diskProbes } from './disk.ts';
import { expiryProbes } from './expiry.ts';
import { AREAS, type Finding, findingsOf, type Probe, skipped } from './finding.ts';
import { modelProbes } from './models.ts';
import { programProbes } from './programs.ts';
import { readHome } from './reading.ts';
import { serviceProbes } from './service.ts';
import { examineStore } from './store.ts';

const MAX_TEXT = 1000;

export interface Examination {
  /** Leaves out the probes that ask a service. Redis is still asked. */
  offline: boolean;
  /** What each step may take. */
  timeoutMs: number;
}

export interface Report {
  /** No finding is a problem. */
  ok: boolean;
  findings: Finding[];
}

export async function examine(
  place: Place,
  load: (place: Place) => Promise<Setup>,
  { offline, timeoutMs }: Examination,
): Promise<Report> {
  requireHome(place.home);
  requireOwner(place);
  const reading = await readHome(place, load, timeoutMs);
  const { file, setup, redact } = reading;
  const ask = async (probes: Probe[]): Promise<Finding[]> => {
    const asked = probes.map((probe) =>
      offline && probe.isOnline ? { ...probe, ask: () => [skipped('Not asked, under --offline.')] } : probe,
    );
    return (await Promise.all(asked.map((probe) => findingsOf(probe, timeoutMs)))).flat();
  };

  // These block, which would count against the time of any that ran beside them.
  const ofPrograms = setup ? await ask(programProbes(setup)) : [];
  const [ofStore, ofRest] = await Promise.all([
    examineStore(place, reading, timeoutMs),
    ask([
      ...diskProbes(place, file?.settings.retention.diskFloor),
      ...clockProbes(place, reading.store?.timezone, timeoutMs),
      ...serviceProbes(place, timeoutMs),
      ...(file ? [...modelProbes(place, file), ...expiryProbes(place, file)] : []),
      ...(file ? connectorProbes(place, file, reading) : []),
    ]),
  ]);

  const clean = (text: string): string => shorten(redact(text), MAX_TEXT);
  const findings = [...reading.findings, ...ofPrograms, ...ofStore, ...ofRest]
    .toSorted((a, b) => AREAS.indexOf(a.area) - AREAS.indexOf(b.area))
    .map((one): Finding => {
      const [subject, message] = [clean(one.subject), clean(one.message)];
      return one.remedy === null
        ? { ...one, subject, message }
        : { ...one, subject, message, remedy: clean(one.remedy) };
    });
  return { ok: findings.every(({ level }) => level !== 'problem'), findings };
}

/** Under sudo it would leave files in `data/` that the hub cannot write, and vouch for rights that the hub lacks. */
function requireOwner({ home }: Place): void {
  const owner = statSync(home.data, { throwIfNoEntry: false })?.uid;
  if (owner === undefined || owner === process.getuid?.()) return;
  throw new Obstacle(
    `${home.data} belongs to user ${owner}. Run this as that user; or, if the hub runs as you, take it back with chown -R.`,
  );
}
