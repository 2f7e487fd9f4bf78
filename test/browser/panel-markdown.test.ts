import assert from 'node:assert/strict';
import { usePanel } from '../support/panel-page';
import { live, reply, user } from '../support/panel-samples';

const fence = (text: string) => `~~~mermaid\n${text}\n~~~\n\n`;

describe('A reply in the panel', () => {
  const open = usePanel();

  it('loads maths on first use, and shows the source of what is broken or not inert', async () => {
    const { log, loaded, append } = await open({ log: [reply('From $5 to $10.')] });
    assert.doesNotMatch(loaded.join(), /temml|mermaid/);
    const refused = ['$\\frac{a$', '$\\href{https://example.com}{a}$', '$\\ref{message}$'];
    await append(reply(['$x*y + z*w$', ...refused].join(' and ')));
    assert.equal(await log.locator('math').textContent(), 'x∗y+z∗w');
    assert.deepEqual(await log.locator('.formula.source').allTextContents(), refused);
    assert.doesNotMatch(loaded.join(), /mermaid/);
  });

  it('draws a diagram as an image in the colours of the theme, or else shows its source', async () => {
    const chart = 'graph TD;A["开始 <img src=x>"]-->B;click A "https://example.com"';
    const panel = await open({ log: [reply(fence(chart) + fence('graph TD\nA-->['))] });
    const image = panel.log.locator('.picture img');
    assert.match(decodeURIComponent((await image.getAttribute('src'))!), /^data:image[^]*开始/);
    await panel.log.getByText('could not be drawn').waitFor();
    assert.equal(await panel.log.locator('pre').innerText(), 'graph TD\nA-->[');
    assert.equal(await panel.log.locator('a').count(), 0);
    await panel.theme('light');
    await panel.log.locator('.picture img[src*="3b3b3b"]').waitFor();
    await panel.button('Show Source').click();
    assert.equal(await panel.log.locator('pre').first().innerText(), chart);
  });

  it('runs Hebrew from the right, and opens a file that is linked', async () => {
    const panel = await open({ log: [user('שלום'), reply('שלום\n\n- עולם\n\n[the file](a.txt)')] });
    const directions = await panel.log
      .locator('.typed, .prose :is(p, ul)')
      .evaluateAll((all) => all.map((element) => getComputedStyle(element).direction));
    assert.deepEqual(directions, ['rtl', 'rtl', 'rtl', 'ltr']);
    await panel.log.getByRole('link', { name: 'the file' }).click();
    assert.equal((await panel.posted('open'))[0]?.citation, 'a.txt');
  });

  it('draws every row of a long table that streams in, and ends in view', async () => {
    const rows = Array.from({ length: 600 }, (_, i) => `| ${i} | ${'word '.repeat(12)}|\n`);
    const text = `| n | text |\n| - | - |\n${rows.join('')}\nThe end.`;
    const panel = await open({ log: [user('Go')] });
    for (const piece of text.match(/[^]{1,15000}/g)!) {
      await panel.tell({ type: 'updates', updates: live({ type: 'text', text: piece }) });
    }
    await panel.append(reply(text));
    await panel.log.getByText('The end.').waitFor();
    const numbers = await panel.log.locator('td:first-child').allTextContents();
    assert.deepEqual(numbers.map(Number), [...rows.keys()]);
    assert.equal(await panel.button('Jump to Latest').count(), 0);
  });
});
