import classes from '@mermaid-js/diagram-class';
import entities from '@mermaid-js/diagram-er';
import flowchart from '@mermaid-js/diagram-flowchart';
import sequence from '@mermaid-js/diagram-sequence';
import state from '@mermaid-js/diagram-state';
import mermaid from '@mermaid-js/mermaid-base';

/** Layout holds the page up, and more than this could not be read in a side bar anyway. */
const MAX_EDGES = 150;

const registered = mermaid.registerPlugins([flowchart, sequence, state, classes, entities]);

export interface Picture {
  /** An image runs no script, follows no link and loads nothing, whatever its SVG holds. */
  url: string;
  width: number;
  height: number;
}

/** Draws in the colours of the editor's theme. Rejects if the text does not parse. */
export async function drawDiagram(text: string, availableWidth: number): Promise<Picture> {
  await registered;
  // A task for each, so that many diagrams do not hold the page up together.
  await new Promise((resolve) => setTimeout(resolve));
  const { svg, width, height } = await mermaid.render('diagram', text, {
    availableWidth: availableWidth || undefined,
    config: {
      securityLevel: 'strict',
      maxEdges: MAX_EDGES,
      secure: ['theme', 'themeVariables', 'themeCSS', 'maxEdges', 'maxTextSize', 'securityLevel'],
      theme: 'base',
      look: 'classic',
      themeVariables: readTheme(),
      flowchart: { nodeSpacing: 24, rankSpacing: 32, padding: 10, minNodeWidth: 0 },
      state: { minNodeWidth: 0 },
      sequence: { mirrorActors: false, width: 80, height: 34, actorMargin: 24, diagramMarginX: 8 },
    },
  });
  return { url: `data:image/svg+xml,${encodeURIComponent(svg)}`, width, height };
}

function readTheme() {
  const style = getComputedStyle(document.body);
  const read = (name: string) => style.getPropertyValue(`--vscode-${name}`);
  const [text, ground] = [read('editor-foreground'), read('editor-background')];
  const fill = read('sideBar-background') || ground;
  return {
    darkMode: !/light/.test(document.body.className),
    fontFamily: read('font-family'),
    fontSize: read('font-size'),
    background: ground,
    textColor: text,
    lineColor: text,
    primaryColor: fill,
    primaryTextColor: text,
    primaryBorderColor: read('textLink-foreground'),
    secondaryColor: ground,
    tertiaryColor: ground,
    tertiaryTextColor: text,
    tertiaryBorderColor: read('input-placeholderForeground'),
    edgeLabelBackground: ground,
    noteBkgColor: fill,
    noteTextColor: text,
    noteBorderColor: read('editorWarning-foreground'),
    rowOdd: ground,
    rowEven: fill,
  };
}
