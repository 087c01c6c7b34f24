import { onTestFinished } from 'vitest';
import { readSecrets } from '../../src/config/secrets.ts';
import { redactor } from '../../src/security/redact.ts';
import { startTracing } from '../../src/telemetry/tracing.ts';
import { startFleet } from '../support/fleet.ts';
import { placeOf } from '../support/home.ts';

/** The tracing of a process with these variables. `stop` sends what is left. */
export async function tracingFor(home, env) {
  const { log, logged } = placeOf(home);
  const secrets = readSecrets(home, env).value;
  const tracing = await startTracing({ home, secrets, redact: redactor(secrets.values), log });
  onTestFinished(() => tracing.stop());
  return { logged, stop: () => tracing.stop() };
}

/** A hub that traces. `finish` stops it, and sends what is left. */
export async function tracedFleet(home, env, options) {
  const tracing = await tracingFor(home, env);
  const fleet = await startFleet(home, options);
  return { ...fleet, finish: () => fleet.stop().then(tracing.stop) };
}
