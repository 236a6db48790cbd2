// A visitor's page: their post and its verdict, the way to the wall, and the presenter's vote.

const POLL = 2000; // milliseconds
const ANSWER_PATIENCE = 180; // seconds
const JPEG_QUALITY = 0.85;

const $ = (id) => document.getElementById(id);
let photo = null; // a promise of the file to upload
let answerId = null;
let voteId = null;
let isAsking = false;

// A photo is shrunk to the size that the model reads. That spares the room's network and the presenter's processor,
// and leaves behind where and when it was taken. A format that the browser cannot decode goes as it is.
async function shrunk(file) {
  const picture = new Image();
  picture.src = URL.createObjectURL(file);
  try {
    await picture.decode();
    const [width, height] = [picture.naturalWidth, picture.naturalHeight];
    const { shortSide, longSide } = $("file").dataset;
    const scale = Math.min(1, shortSide / Math.min(width, height), longSide / Math.max(width, height));
    const canvas = element("canvas", { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
    const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
    return (await new Promise((done) => canvas.toBlob(done, "image/jpeg", JPEG_QUALITY))) ?? file;
  } catch {
    return file;
  } finally {
    URL.revokeObjectURL(picture.src);
  }
}

async function takePhoto(file) {
  const taken = (photo = file ? shrunk(file) : null);
  $("file").value = ""; // so that the same file can be chosen again
  $("drop").hidden = !file;
  $("choose").textContent = file ? "Change" : "Add a photo";
  $("thumbnail").hidden = true;
  URL.revokeObjectURL($("thumbnail").src);
  say($("problem"), null);
  const small = await taken;
  if (small && small !== file && photo === taken) {
    Object.assign($("thumbnail"), { src: URL.createObjectURL(small), hidden: false });
  }
}

async function composedForm(text, taken) {
  const [form, file, limit] = [new FormData(), await taken, Number($("file").dataset.bytes)];
  if (!file && !text.trim()) throw new Refusal("Type a sentence or add a photo first.");
  if (file?.size > limit) throw new Refusal(`The photo is above the limit of ${limit / 2 ** 20} MB.`);
  form.append("text", text);
  if (file) form.append("photo", file, "photo");
  return form;
}

function showAnswer({ post, verdict }) {
  answerId = post.id;
  $("verdict").replaceChildren(verdictElement(verdict));
  $("own-post").replaceChildren(postElement(post, `/join/answer/${post.id}/photo`));
  $("opinions").replaceChildren(opinionsElement(verdict));
  $("answer").hidden = false;
  say($("wall-problem"), null);
  showWallStatus(null);
}

async function askTheModel(event) {
  event.preventDefault();
  if (isAsking) return;
  isAsking = true;
  Object.assign($("ask"), { disabled: true, textContent: "The model is thinking…" });
  say($("problem"), null);
  try {
    const [text, taken] = [$("text").value, photo];
    showAnswer(await ask("POST", "/join/answer", { body: await composedForm(text, taken), seconds: ANSWER_PATIENCE }));
    // What was typed or chosen during the wait is the next post, and stays.
    if ($("text").value === text) $("text").value = "";
    if (photo === taken) takePhoto(null); // or the next sentence would be judged with this photo
    document.activeElement?.blur();
    $("answer").scrollIntoView();
    room.refresh();
  } catch (error) {
    say($("problem"), error.message);
  }
  Object.assign($("ask"), { disabled: false, textContent: "Ask the model" });
  isAsking = false;
}

// With a status, the post cannot be sent.
function showWallStatus(status) {
  say($("wall-status"), status);
  $("send").hidden = $("consent").hidden = Boolean(status);
}

function wallStatus({ held, sent, wasRemoved, isWallOpen }) {
  if (sent.some(({ id }) => id === answerId)) return "This post is on the wall.";
  if (wasRemoved && held === answerId) return "The presenter has taken this post off the wall.";
  return isWallOpen ? null : "The wall takes no posts at the moment.";
}

async function change(method, path, problem) {
  say(problem, null);
  await room.change(method, path).catch((error) => say(problem, error.message));
}

function sentElement({ id, text }) {
  const onclick = ({ target, detail }) => {
    if (detail > 1) return; // the second tap of two would land on the next post's button
    target.disabled = true;
    change("DELETE", `/join/wall/${id}`, $("connection")).then(() => (target.disabled = false));
  };
  const name = element("span", { textContent: text || "A photo", dir: "auto" });
  return element("li", {}, name, element("button", { textContent: "Take back", onclick }));
}

function showVote(vote) {
  const isNew = vote && vote.id !== voteId;
  voteId = vote?.id;
  $("vote").hidden = !vote;
  if (!vote) return;
  if (isNew) $("vote-post").replaceChildren(postElement(vote, `/join/vote/${vote.id}/photo`));
  if (isNew && document.activeElement !== $("text")) $("vote").scrollIntoView();
  for (const button of $("ballots").children) button.setAttribute("aria-pressed", button.value === vote.ballot);
  const counted = `You voted ${vote.ballot}. You can change that until the vote closes.`;
  say($("vote-status"), vote.ballot ? counted : "The screen shows only how many chose each.");
}

function showRoom(state) {
  // After a reload, the server still has this visitor's last answer.
  if (state.held && !answerId && !isAsking) {
    const restore = (answer) => {
      if (answerId) return;
      showAnswer(answer);
      showWallStatus(wallStatus(state));
    };
    ask("GET", "/join/answer").then(restore, () => {});
  }
  $("loading").hidden = state.isReady;
  $("sent").hidden = !state.sent.length;
  redraw($("sent-posts"), state.sent, (posts) => posts.map(sentElement));
  showWallStatus(wallStatus(state));
  showVote(state.vote);
}

const room = new Live("/join/state", POLL, showRoom, (problem) => say($("connection"), problem));
$("composer").onsubmit = askTheModel;
$("choose").onclick = () => $("file").click();
$("file").onchange = () => $("file").files[0] && takePhoto($("file").files[0]);
$("another").onclick = () => $("text").focus();
$("drop").onclick = () => takePhoto(null);
$("send").onclick = () => change("PUT", `/join/wall/${answerId}`, $("wall-problem"));
for (const button of $("ballots").children) {
  button.onclick = () => change("PUT", `/join/vote/${voteId}/${button.value}`, $("connection"));
}
