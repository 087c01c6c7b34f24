/** Where in the dashboard the owner is. That is kept after the `#`, so the hub serves one document. */
import { useEffect, useState } from 'preact/hooks';

export const SECTIONS = ['fleet', 'approvals', 'runs', 'charts', 'supervision', 'memory'] as const;
export type Section = (typeof SECTIONS)[number];

export const to = {
  section: (section: Section): string => `#/${section}`,
  agent: (name: string): string => `#/agents/${encodeURIComponent(name)}`,
  run: (runId: string): string => `#/runs/${runId}`,
  chartsOf: (agent: string): string => `#/charts/${encodeURIComponent(agent)}`,
};

export function partsOf(hash: string): string[] {
  try {
    return hash.split('/').slice(1).filter(Boolean).map(decodeURIComponent);
  } catch {
    return [hash];
  }
}

export function useHash(): string {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return hash;
}
