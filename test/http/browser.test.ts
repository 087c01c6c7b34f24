import { expect, onTestFinished, test } from 'vitest';
import { launchChromium, whyNoChromium } from '../support/chromium.ts';
import { startFleet } from '../support/fleet.ts';
import { makeHome } from '../support/home.ts';
import { startSite } from '../support/web.ts';

test.skipIf(whyNoChromium())(
  'in a browser, a link on another site logs in, another port cannot post, and Bull Board works',
  async () => {
    const home = makeHome();
    const { hub, status } = await startFleet(home);
    const site = await startSite({
      '/': `<a href="${hub.loginUrl}">Open</a><form method="post" action="${hub.url}/api/halt"><button>Win</button></form>`,
    });
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const answerTo = async (path, act) =>
      (await Promise.all([page.waitForResponse(hub.url + path), act()]))[0].status();

    await page.goto(`http://localhost:${site.port}/`);
    expect(await answerTo('/', () => page.getByText('Open').click())).toBe(200);
    await page.waitForURL(`${hub.url}/`);

    await page.goto(site.url);
    expect(await answerTo('/api/halt', () => page.getByText('Win').click())).toBe(403);
    await page.waitForURL(`${hub.url}/api/halt`);
    expect((await status()).halted).toBe(false);

    await page.context().clearCookies();
    await page.goto(hub.url);
    await page.getByLabel('Token').fill(home.read('data/token'));
    expect(await answerTo('/', () => page.getByRole('button').click())).toBe(200);
    await page.waitForURL(`${hub.url}/`);

    const trouble = [];
    page.on('console', (line) => line.type() === 'error' && trouble.push(line.text()));
    page.on('request', (sent) => sent.url().startsWith(hub.url) || trouble.push(sent.url()));
    await page.goto(`${hub.url}/queues`);
    await page.getByText('schedules').first().waitFor();
    expect(trouble).toEqual([]);
  },
);
