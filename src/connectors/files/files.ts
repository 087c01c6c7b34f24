import type { Connector, ConnectorPlace } from '../connector.ts';
import { readingTools } from './reading.ts';
import { folderWarnings, hasFileTools } from './warnings.ts';
import { writingTools } from './writing.ts';

export const filesConnector = (place: ConnectorPlace): Connector => ({
  tools: [...readingTools(place), ...writingTools(place)],
  warnings: (agent) => (hasFileTools(agent) ? folderWarnings(place, agent) : []),
});
