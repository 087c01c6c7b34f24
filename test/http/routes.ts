import { createApp } from '../../app/http/app.ts';
import { PARTS } from '../../app/http/parts.ts';
import { Passes } from '../../app/http/passes.ts';
import { Services } from '../../src/system/service.ts';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];

/** Every route that the hub's own tables list, as requests. `values` fill the parameters of those names. */
export async function routesOf(hub, values = {}) {
  const services = new Services();
  const apps = [
    createApp(hub, new Passes('any token', Date.now), services),
    ...(await Promise.all(PARTS.map((part) => part.load(hub, services)))),
  ];
  await services.stop();
  const fill = (path) => path.replace(/:(\w+)(\{.*?\})?\??|\*/g, (_, name) => values[name] ?? 'x');
  const routes = apps
    .flatMap((app) => app.routes)
    .flatMap(({ method, path }) =>
      (method === 'ALL' ? METHODS : [method]).map((one) => `${one} ${fill(path)}`),
    );
  return [...new Set(routes)].map((route) => route.split(' '));
}
