// An administrator installs the tool-hire plugin and sets its fee, and then sees that fee on a card.

import { browse, client } from "./visitor.js";

const [url, token] = process.argv.slice(2);
const api = client(url, token);

await browse(async (visit) => {
  const { dialog, ask, press, follow, see, go } = await visit(`${url}/#token=${token}`);
  await go("#/admin/plugins");
  await see("tool_hire");
  await api("ai/execute", { operations: [{ op: "install_plugin", params: { name: "tool_hire", sample: true } }] });
  await api("ai/execute", { operations: [{ op: "uninstall_plugin", params: { name: "tool_hire" } }] });
  await press("Install");
  await see('Install the plugin "tool_hire"');
  await press("Apply");
  await press("Settings");
  await dialog.getByLabel("late fee per day").fill("7,50");
  await press("Save");
  await see("late_fee_per_day → 7.5");
  await dialog.waitFor({ state: "detached" });

  const [customer] = (await api("entity?_type.string=customer")).entities;
  const [tool] = (await api("entity?name.string=Ladder")).entities;
  const day = (ago) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);
  const params = { customer: customer._id, tools: [tool._id], start: day(5), due: day(3) };
  await api("ai/execute", { operations: [{ op: "hire_out", params }] });
  await follow("New chat");
  await ask("H-1003 is back");
  await see("late fee: 22.5");
  await ask("What is free tomorrow?");
  await see("Floor sander");
});
