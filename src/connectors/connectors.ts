import type { Connector, ConnectorPlace } from './connector.ts';
import { filesConnector } from './files/files.ts';
import { shellConnector } from './shell/shell.ts';
import { webConnector } from './web/web.ts';

const CONNECTORS: ((place: ConnectorPlace) => Connector)[] = [webConnector, filesConnector, shellConnector];

export const connectorsOf = (place: ConnectorPlace): Connector[] =>
  CONNECTORS.map((connect) => connect(place));
