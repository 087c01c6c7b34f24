import { chmodSync } from 'node:fs';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { examine } from '../../app/doctor/doctor.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { scriptedModel } from '../../src/models/scripted.ts';
import { standIns } from '../service/stand-ins.ts';
import { makeHome, placeOf } from '../support/home.ts';

/** A home, and its examination in this process. `lines` gives the findings of some areas, one a line. */
export function patient(settings = {}, files = {}, { clock } = {}) {
  const home = makeHome({ 'arnes.yaml': stringify({ timezone: 'UTC', ...settings }), '.env': '', ...files });
  chmodSync(home.secrets, 0o600);
  const systemd = standIns();
  const load = (place) => loadSetup(place, { standIns: { scripted: scriptedModel(['Done.']) } });
  const findings = async ({ env, ...options } = {}) => {
    const place = placeOf(home, { env: { ...systemd.env, ...env }, clock });
    return (await examine(place, load, { offline: false, timeoutMs: 30_000, ...options })).findings;
  };
  const lines = async (area, options) =>
    (await findings(options))
      .filter((finding) => [area].flat().includes(finding.area))
      .map(({ level, subject, message, remedy }) => {
        expect(Boolean(remedy)).toBe(level === 'warning' || level === 'problem');
        return `${level} ${subject}: ${message}${remedy ? ` → ${remedy}` : ''}`;
      });
  return { home, systemd, findings, lines };
}

export const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
