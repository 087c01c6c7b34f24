import type { HubView } from './fleet.ts';

export const metricsOf =
  (_view: HubView): (() => Promise<string>) =>
  async () =>
    '';
