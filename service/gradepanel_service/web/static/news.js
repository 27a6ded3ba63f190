// The line under a page's heading that says how an action went.

export function tell(tone, text) {
  const news = document.getElementById("news");
  news.className = `notice ${tone}`;
  news.textContent = text;
  return news;
}
