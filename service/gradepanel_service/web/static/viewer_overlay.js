// What lies over the slide: a picture such as a heatmap, its labels, and the frame of the place that was jumped to.

const LABEL_HEIGHT_PX = 14;

export function createOverlay(canvas) {
  const pen = canvas.getContext("2d");
  let toScreen = new DOMMatrix();
  let drawn = false;
  const shown = { picture: null, box: null, labels: [], opacity: 0.6, frame: null };

  function draw() {
    if (!drawn && !shown.picture && !shown.frame) return;
    drawn = Boolean(shown.picture || shown.frame);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.reset();
    const toCanvas = new DOMMatrix().scale(devicePixelRatio).multiply(toScreen);
    const enlargement = Math.hypot(toCanvas.a, toCanvas.b);
    pen.setTransform(toCanvas);
    if (shown.picture) {
      const { x, y, width, height } = shown.box;
      pen.globalAlpha = shown.opacity;
      // Smoothing an enlarged heatmap would show heat beside the tile that has it.
      pen.imageSmoothingEnabled = enlargement * width < shown.picture.width;
      pen.drawImage(shown.picture, x, y, width, height);
      pen.globalAlpha = 1;
    }
    if (shown.frame) {
      const { x, y, width, height } = shown.frame;
      for (const [strokeStyle, px] of [["#fff", 4], ["#16303d", 2]]) {
        Object.assign(pen, { strokeStyle, lineWidth: (px * devicePixelRatio) / enlargement });
        pen.strokeRect(x, y, width, height);
      }
    }
    if (shown.picture && shown.opacity) drawLabels();
  }

  /** Labels stay upright and of one size. One that would cover an earlier one waits for a closer view. */
  function drawLabels() {
    pen.setTransform(new DOMMatrix().scale(devicePixelRatio));
    Object.assign(pen, { font: "600 12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    Object.assign(pen, { strokeStyle: "#fff", fillStyle: "#16303d", lineWidth: 3, lineJoin: "round" });
    const written = [];
    for (const label of shown.labels) {
      const { x, y } = toScreen.transformPoint(label);
      const half = pen.measureText(label.text).width / 2 + 2;
      if (written.some((each) => Math.abs(each.x - x) < each.half + half && Math.abs(each.y - y) < LABEL_HEIGHT_PX)) continue;
      written.push({ x, y, half });
      pen.strokeText(label.text, x, y);
      pen.fillText(label.text, x, y);
    }
  }

  return {
    /** Any of `picture` with its `box` and `labels`, `opacity` and `frame`. Boxes are in level-0 pixels. */
    set(changes) {
      Object.assign(shown, changes);
      draw();
    },
    follow(matrix) {
      toScreen = matrix;
      draw();
    },
  };
}
