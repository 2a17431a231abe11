// The types that the modules share. Most are what the Python file named beside them sends.

type Spec = Record<string, any>; // a Plotly trace or layout
type Point = [number, number];
type Box = { x: number[]; y: number[] };
type Pen = CanvasRenderingContext2D;
type Plot = import("plotly.js").PlotlyHTMLElement;
type Click = import("plotly.js").PlotMouseEvent;
type View = import("./view.js").View;
type Look = { size: number; colour: string; opacity?: number; outline?: number; square?: boolean };
type Mark = Look & { at: Point };
type Batch = { graph: Graph; edges: number[]; directed: boolean; fade?: number; bold?: boolean };
type Caption = (string | Node)[];
type Lit = { edges: number[]; marks: Mark[]; caption: Caption };
type Drawing = { traces: Spec[]; caption: Caption; layout?: Spec; strokes?: Batch[]; marks?: Mark[] };
type Shown = Graph | Matrix | Field | Ranking | null | undefined;
type Subject = { graph: Shown; directed: boolean; title: string[]; differing?: Graph };
type Drawn = { canvas: HTMLCanvasElement; range: Box; batches: Batch[] };
type Ends = { source: number; target: number; directed: boolean };

// The elements of view.html, by their data-is names.
type Dom = Record<"status" | "position" | "progress" | "density" | "perNodeText", HTMLElement> &
  Record<"views" | "drag" | "scores" | "chips" | "seriesNote" | "pair" | "picture", HTMLElement> &
  Record<"periodBar" | "compared" | "verdict" | "picked" | "tip" | "faults", HTMLElement> &
  Record<"back" | "play" | "forward" | "stop" | "restart" | "pin" | "poke", HTMLButtonElement> &
  Record<"deselect" | "unzoom" | "restore" | "wholeSeries" | "draw" | "correction", HTMLButtonElement> &
  Record<"scrub" | "perNode", HTMLInputElement> &
  Record<"left" | "right" | "series" | "curves", Plot> &
  Record<"addSensor" | "steps" | "against" | "save", HTMLSelectElement> &
  { backdrop: HTMLCanvasElement };

// stage.py
type Stroke = { colour: string; width: number; opacity: number; dash: string };
type Stage = Record<"template" | "config" | "plane" | "selfDependence", Spec> &
  Record<"map" | "dots" | "hollowDots", Spec[]> &
  Record<"labels" | "hoverLabels" | "names", string[]> &
  Record<"title" | "credit", string> &
  { x: Float64Array; y: Float64Array; size: number; bend: number; strokes: Stroke[] } &
  { colours: Record<"selected" | "neighbour" | "leader" | "negative" | "quiet", string> };

// networks.py
type Graph = Record<"source" | "target", Uint16Array> & Record<"rank" | "stroke", Uint8Array> &
  Partial<Record<"chance" | "lower" | "upper" | "lag", Float32Array>> &
  { weight: Float32Array; total: number; self?: Float32Array; marks?: Tally[] };
type Tally = { stroke: number; text: string };
type Matrix = { trace: Spec; layout: Spec; levels: Int16Array; unit: number; block: number };
type Pulse = { source: number; steps: Float32Array[] };

// signals.py and tiles.py
type Field = { cells: Uint8Array; times: string[]; positions: Float64Array } &
  { low: number; unit: number; scale: Spec; colorbar: Spec };
type Tile = Record<"name" | "label" | "text" | "unit" | "reading" | "definition", string> &
  { value: number; better: number };

// periods.py, importance.py and planted.py
type Period = { label: string; span: number[]; graphs: Graph[] };
type Change = { sides: Graph[]; text: string };
type Ranking = Record<"nodes" | "missed", number[]> & Record<"hovers" | "ticks", string[]> &
  { scale: Spec; unranked: string };
type Fault = { node: number; span: number[]; kind: string; caught?: boolean };

// picture.py and studies.py. A part is undefined while it is yet to come.
type Frame = { iteration: number; stage: string; tiles?: Tile[] } &
  { graphs?: (Graph | Matrix | null)[]; fills?: Record<string, Float64Array>[] | null };
type Picture = Record<"run" | "stageKey" | "view", string> & {
  stage: Stage;
  views: string[];
  sensors: number[];
  frames: Frame[];
  preview: Frame | null;
  uncorrected: Frame | null;
  pin: { tiles: Tile[] } | null;
  uncertain: boolean;
  knockedOut: number;
  onFill: boolean;
  opening: boolean;
  series?: { traces: Spec[]; layout: Spec; thinned: string; extent: number[] };
  curves?: [Spec[], Spec];
  field?: Field;
  pulse?: Pulse;
  sources?: { text: string; shares?: Float32Array };
  rules?: Graph[];
  awaited?: string;
  studying?: boolean;
  ranking?: Ranking;
  periods?: Period[];
  windows?: number[];
  steps?: number;
  against?: number;
  changes?: Change[][];
  faults?: { text: string; planted: Fault[]; flagged: Fault[] };
};

// view.py and wire.py
type Status = { state: string; text: string; share: number; run: string };
type Message = { picture: Picture; status: Status; number: number; obeyed: number } &
  { askAgainIn: number | null };
type Wishes = { stage: string; view: string; sensors: number[]; draw: number } &
  { window: (number | string)[] | null; cell: number[] | null } &
  Record<"steps" | "against", number | null>;
