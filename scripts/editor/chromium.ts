import { chromium, type Browser } from 'playwright-core';
import { findOnPath } from '../programs';

const INSTALLED_AS = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
];

export function launchChromium(): Promise<Browser> {
  const executablePath =
    process.env.LOUPE_BROWSER ?? findOnPath(...INSTALLED_AS, chromium.executablePath());
  if (!executablePath) {
    throw new Error(
      'Chromium is not installed. Set LOUPE_BROWSER to its path, or install it with one of:\n' +
        '  sudo apt-get install chromium\n  npx playwright-core install chromium',
    );
  }
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
