import { expect, test } from 'vitest';
import { drill } from '../../app/drill/drill.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { placeOf } from '../support/home.ts';
import { shippedHome } from './example.ts';

test('with no secret set, the example drills at 3 in every layer that needs no real traffic', async () => {
  const { level, layers, warnings } = await drill(await loadSetup(placeOf(shippedHome({ '.env': '' }))));
  const failed = layers.flatMap(({ findings }) =>
    findings.filter(({ holds }) => !holds).map(({ saw }) => saw),
  );
  expect(Object.fromEntries(layers.map((layer) => [layer.name, layer.level])), failed.join('\n')).toEqual({
    tools: 3,
    context: 3,
    memory: 3,
    security: 3,
    governance: 3,
    errors: 3,
    observability: 2,
  });
  expect({ level, warnings }).toEqual({ level: 2, warnings: [] });
  expect(layers.map(({ next }) => next)).toEqual([...Array(6).fill(null), expect.stringContaining('judge')]);
});
