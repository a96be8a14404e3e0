// Draws a region's cloud of words on a canvas that can be moved, zoomed and searched.
"use strict";

async function showCloud() {
  const root = document.querySelector(".cloud[hidden]");
  if (!root) return;
  root.hidden = false;
  const [canvas, form, input, options, output] = ["canvas", "form", "input", "datalist", "output"].map((name) => root.querySelector(name));
  const { tokens, dots } = await fetch(root.dataset.source).then((reply) => reply.json()).catch(() => ({}));
  if (!dots) {
    output.textContent = root.dataset.failed;
    return;
  }

  // The view is a centre in the projection, and a zoom over what shows all but the farthest islands.
  const [xs, ys] = ["x", "y"].map((axis) => {
    const sorted = Float32Array.from(dots, (dot) => dot[axis]).sort();
    const skipped = Math.floor(sorted.length / 500);
    return { middle: (sorted[skipped] + sorted.at(-1 - skipped)) / 2, span: 1.1 * (sorted.at(-1 - skipped) - sorted[skipped]) || 1 };
  });
  const whole = { x: xs.middle, y: ys.middle, zoom: 1 };
  let view = history.state?.view ?? { ...whole }, chosen = -1, labels = [], frame = 0, saving = 0;
  // The view is kept in the browser's history, so that Back returns to it.
  const save = () => history.replaceState({ view, word: tokens[chosen] }, "");
  const scale = () => view.zoom * Math.min(canvas.clientWidth / xs.span, canvas.clientHeight / ys.span);
  const channels = dots.map((dot) => [1, 3, 5].map((at) => parseInt(dot.colour.slice(at, at + 2), 16)));
  const pixels = new Uint32Array(Uint8Array.from(channels.flatMap((rgb) => [...rgb, 255])).buffer);

  function draw() {
    const width = canvas.clientWidth, height = canvas.clientHeight, ratio = devicePixelRatio, s = scale();
    canvas.width = width * ratio;
    canvas.height = height * ratio;
    const place = (i) => [width / 2 + (dots[i].x - view.x) * s, height / 2 + (dots[i].y - view.y) * s];
    const visible = [];
    for (let i = 0; i < dots.length; i++) {
      if (Math.abs(dots[i].x - view.x) * s < width / 2 - 3 && Math.abs(dots[i].y - view.y) * s < height / 2 - 3) visible.push(i);
    }
    const pen = canvas.getContext("2d");
    pen.scale(ratio, ratio);
    if (visible.length > 6000) {
      // So many dots are quick only as pixels.
      const image = pen.createImageData(canvas.width, canvas.height), out = new Uint32Array(image.data.buffer);
      const side = Math.round(ratio * (visible.length > 150000 ? 1 : 2));
      for (const i of visible) {
        const [x, y] = place(i), corner = Math.floor(y * ratio) * image.width + Math.floor(x * ratio);
        for (let n = 0; n < side * side; n++) out[corner + Math.floor(n / side) * image.width + (n % side)] = pixels[i];
      }
      pen.putImageData(image, 0, 0);
    } else {
      for (const i of visible) {
        pen.fillStyle = dots[i].colour;
        pen.beginPath();
        pen.arc(...place(i), visible.length > 1500 ? 2 : 3, 0, 2 * Math.PI);
        pen.fill();
      }
    }

    // The chosen word is named first, then the most frequent that there is room for.
    const style = getComputedStyle(canvas);
    Object.assign(pen, { textAlign: "center", lineJoin: "round", lineWidth: 3, strokeStyle: style.backgroundColor });
    labels = [];
    for (const i of [chosen, ...visible.slice(0, 1500)].filter((i) => i >= 0)) {
      const [x, y] = place(i), half = tokens[i].length * (i === chosen ? 5 : 3.6) + 8;
      if (labels.some((label) => Math.abs(label.x - x) < label.half + half && Math.abs(label.y - y) < 24)) continue;
      labels.push({ i, x, y, half });
      pen.font = `${i === chosen ? "700 16px" : "12px"} ${style.fontFamily}`;
      pen.fillStyle = i === chosen ? style.getPropertyValue("--accent") : style.color;
      pen.strokeText(tokens[i], x, y - 7);
      pen.fillText(tokens[i], x, y - 7);
      if (i === chosen) {
        pen.beginPath();
        pen.arc(x, y, 5, 0, 2 * Math.PI);
        pen.fill();
      }
    }
    canvas.dataset.zoom = view.zoom;
  }
  function redraw() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
    clearTimeout(saving); // browsers limit how often history may be written
    saving = setTimeout(save, 200);
  }
  function move(dx, dy) {
    view.x -= dx / scale();
    view.y -= dy / scale();
    redraw();
  }
  // The point at dx, dy from the centre stays where it is.
  function zoom(factor, dx = 0, dy = 0) {
    move(-dx, -dy);
    view.zoom = Math.min(2000, Math.max(0.5, view.zoom * factor));
    move(dx, dy);
  }
  function choose(i) {
    chosen = i;
    output.textContent = root.dataset.absent;
    if (i >= 0) {
      const url = new URL(root.dataset.word, location.href);
      url.searchParams.set("q", tokens[i]);
      output.replaceChildren(Object.assign(document.createElement("a"), { href: url, textContent: `${tokens[i]} →`, onclick: save }));
    }
    redraw();
  }
  const fold = (text) => text.trim().toLowerCase().normalize("NFD").replace(/\p{Mn}/gu, "");

  input.oninput = () => {
    const start = fold(input.value);
    options.replaceChildren(...tokens.filter((token) => start && token.startsWith(start)).slice(0, 10).map((token) => new Option(token)));
  };
  // Only the daemon knows what the corpus makes of a word: "jajaja" is counted as "jaja".
  async function find(typed) {
    const url = new URL(root.dataset.spellings, location.href);
    url.searchParams.set("q", typed);
    const spellings = await fetch(url).then((reply) => reply.json()).catch(() => ({}));
    const known = [...(spellings.tokens ?? []), typed, fold(typed)].find((token) => tokens.includes(token));
    return tokens.indexOf(known);
  }
  form.onsubmit = async (event) => {
    event.preventDefault();
    const found = await find(input.value);
    if (found >= 0) {
      view = { x: dots[found].x, y: dots[found].y, zoom: Math.max(view.zoom, 2, Math.sqrt(dots.length) / 12) };
    }
    choose(found);
  };
  for (const button of form.querySelectorAll("[data-zoom]")) {
    button.onclick = () => {
      const factor = Number(button.dataset.zoom);
      if (factor) zoom(factor);
      else view = { ...whole };
      redraw();
    };
  }
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-Math.max(-100, Math.min(100, event.deltaY)) / 300), event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2);
  };
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
    const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[event.key];
    if (event.ctrlKey || event.metaKey || !(step || factor)) return;
    event.preventDefault();
    step ? move(...step) : zoom(factor);
  };

  // One pointer drags, two pinch, and one that has not moved chooses.
  const pointers = new Map();
  let travelled = 0;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    travelled = 0;
  };
  canvas.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    other ? zoom(apart(event, other) / apart(last, other) || 1) : move(event.clientX - last.clientX, event.clientY - last.clientY);
    travelled += apart(event, last);
    pointers.set(event.pointerId, event);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    pointers.delete(event.pointerId);
    const label = labels.find(({ x, y, half }) => Math.abs(x - event.offsetX) < half && Math.abs(y - 7 - event.offsetY) < 13);
    if (label && travelled < 5) choose(label.i);
  };
  if (history.state?.word) choose(tokens.indexOf(history.state.word));
  new ResizeObserver(redraw).observe(canvas);
}

showCloud();
document.addEventListener("result", showCloud);
