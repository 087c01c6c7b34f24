import type { Connector, ConnectorPlace } from './connector.ts';

const CONNECTORS: ((place: ConnectorPlace) => Connector)[] = [];

export const connectorsOf = (place: ConnectorPlace): Connector[] =>
  CONNECTORS.map((connect) => connect(place));
