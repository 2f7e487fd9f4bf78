import assert from 'node:assert/strict';
import axe from 'axe-core';
import { THEMES, usePanel } from '../support/panel-page';
import { SCENES } from '../support/panel-scenes';

describe('The panel in every theme', () => {
  const open = usePanel();

  for (const [name, stage] of Object.entries(SCENES)) {
    it(`has no accessibility fault and no sideways overflow in the ${name} state`, async () => {
      const panel = await open();
      const { page } = panel;
      await stage(panel);
      await page.evaluate(axe.source);
      const faults: string[] = [];
      for (const width of [250, 1000]) {
        await page.setViewportSize({ width, height: 720 });
        for (const theme of Object.keys(THEMES)) {
          await panel.theme(theme);
          const { violations } = await page.evaluate<axe.AxeResults>(
            "axe.run({ resultTypes: ['violations'], preload: false })",
          );
          for (const { id, impact, nodes } of violations) {
            if (impact !== 'serious' && impact !== 'critical') continue;
            faults.push(
              ...nodes.map(
                (node) => `${theme} ${width} ${id} ${node.target} ${node.any[0]?.message}`,
              ),
            );
          }
        }
        const overflowing = await page
          .locator('[role=log], .dock, .approval, .tray, .toolbar, .history')
          .evaluateAll((all) =>
            all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.className),
          );
        faults.push(...overflowing.map((part) => `${width} overflow in ${part}`));
      }
      assert.deepEqual(faults, []);
    });
  }
});
