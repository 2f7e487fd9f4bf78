import { render } from 'preact';
import './panel.css';

render(<main />, document.getElementById('root')!);
