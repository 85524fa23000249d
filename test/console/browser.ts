import { delimiter } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { findProgram } from '../../src/sandbox/binaries.js';

const QUIET = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

/** One Chromium for a file. Each page fails its test on an exception, a CSP violation or a request to elsewhere. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    const executablePath = findProgram('chromium', process.env.PATH.split(delimiter));
    if (!executablePath) throw new Error('chromium is not on PATH');
    browser = await chromium.launch({ executablePath, args: QUIET });
  });
  afterAll(() => browser?.close());

  return async function open(url, { token = undefined, alsoAt = url, ...options } = {}) {
    const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
    context.setDefaultTimeout(60_000);
    const page = await context.newPage();
    const faults = [];
    const addresses = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on(
      'console',
      (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
    );
    page.on('request', (request) => addresses.push(request.url()));
    let largest = 0;
    page.on('websocket', (socket) => {
      addresses.push(socket.url());
      socket.on('framereceived', ({ payload }) => (largest = Math.max(largest, payload.length)));
    });
    onTestFinished(async () => {
      await context.close();
      const elsewhere = addresses.filter(
        (address) =>
          !address.startsWith('data:') && ![url, alsoAt].some((own) => new URL(own).host === new URL(address).host),
      );
      expect([...faults, ...elsewhere]).toEqual([]);
    });
    await page.goto(url);
    if (token) await signIn(page, token);
    return Object.assign(page, { addresses, largestMessage: () => largest });
  };
}

export async function signIn(page, token) {
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
}

/** Waits until something has this text. */
export const shows = (locator, text) => locator.getByText(text).first().waitFor();

export const button = (locator, name) => locator.getByRole('button', { name, exact: true });

export const dialog = (page, name) => page.getByRole('dialog', { name, exact: true });

/** The cells of one column, for the rows that are drawn. */
export const column = (page, table, index = 0) =>
  page
    .getByRole('grid', { name: table })
    .locator(`[role=gridcell]:nth-child(${index + 1})`)
    .allTextContents();

export const connection = (page, state) => shows(page.getByRole('status', { name: 'Connection' }), state);
