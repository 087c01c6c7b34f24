import { type Command, InvalidArgumentError, Option } from 'commander';
import { unknown } from '../../../src/config/suggest.ts';
import { type DrillReport, drill, LAYERS, type Layer, type LayerName } from '../../drill/drill.ts';
import { invocation } from '../invocation.ts';
import { layerText, verdictText } from '../output/drill-text.ts';
import { colours, widthOf, writeOut } from '../output/terminal.ts';
import { loadContained } from '../owners-code.ts';

export function define(command: Command): void {
  command
    .description(
      'fire drills on this home, with a scripted model and inert tools: a level from 0 to 3 for each layer',
    )
    .option('--layer <name>', `only this layer; may be repeated (${LAYERS.join(', ')})`, addLayer)
    .addOption(
      new Option('--min <level>', 'exit with 1 if the level is lower, or something was not drilled').choices([
        '0',
        '1',
        '2',
        '3',
      ]),
    )
    .action(async ({ layer: layers, min }: { layer?: LayerName[]; min?: string }) => {
      const { place, json, print } = invocation(command);
      const look = { c: colours(process.stdout), width: widthOf(process.stdout) };
      const onLayer = (layer: Layer): void => void writeOut(`${layerText(layer, look)}\n\n`);
      const report = await drill(await loadContained(place), { layers, onLayer: json ? undefined : onLayer });
      const shortfall = min === undefined ? undefined : shortfallOf(report, Number(min));
      print(report, () => verdictText(report, { ...look, shortfall }));
      process.exitCode = shortfall ? 1 : 0;
    });
}

/** Why the report does not meet a required level, if it does not. What was not drilled meets none. */
function shortfallOf({ level, warnings }: DrillReport, min: number): string | undefined {
  if (level < min) return `That is below the ${min} that --min asks for.`;
  return warnings.length > 0
    ? '--min asks for a level of the whole home, and part of it was not drilled.'
    : undefined;
}

function addLayer(typed: string, earlier: LayerName[] = []): LayerName[] {
  const layer = LAYERS.find((name) => name === typed.toLowerCase());
  if (!layer) throw new InvalidArgumentError(unknown('layer', typed, LAYERS));
  return [...earlier, layer];
}
