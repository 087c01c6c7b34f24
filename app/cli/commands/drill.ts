import { type Command, InvalidArgumentError, Option } from 'commander';
import { unknown } from '../../../src/config/suggest.ts';
import { drill, LAYERS, type Layer, type LayerName } from '../../drill/drill.ts';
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
    .addOption(new Option('--min <level>', 'exit with 1 if the level is lower').choices(['0', '1', '2', '3']))
    .action(async ({ layer: layers, min = '0' }: { layer?: LayerName[]; min?: string }) => {
      const { place, json, print } = invocation(command);
      const look = { c: colours(process.stdout), width: widthOf(process.stdout) };
      const onLayer = (layer: Layer): void => void writeOut(`${layerText(layer, look)}\n\n`);
      const report = await drill(await loadContained(place), { layers, onLayer: json ? undefined : onLayer });
      print(report, () => verdictText(report, { ...look, min: Number(min) }));
      process.exitCode = report.level < Number(min) ? 1 : 0;
    });
}

function addLayer(typed: string, earlier: LayerName[] = []): LayerName[] {
  const layer = LAYERS.find((name) => name === typed.toLowerCase());
  if (!layer) throw new InvalidArgumentError(unknown('layer', typed, LAYERS));
  return [...earlier, layer];
}
