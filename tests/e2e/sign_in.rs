//! Invitations, passwords, and the ways in which a token ends. The console's tests have OpenID Connect.

use bson::doc;
use reqwest::Method;

use crate::harness::*;

const PASSWORD: &str = "correct horse büttery";

async fn invite(app: &App, who: &str) -> Client {
    let path = format!("admin/people/{}/invitation", person(who));
    let invited = app.owner().post(&path, json!({"email": format!("{who}@example.org")})).await.ok();
    app.owner().holding(invited["invitation"]["token"].as_str().unwrap())
}

fn signed_in(app: &App, reply: Reply) -> Client {
    app.owner().holding(reply.ok()["token"].as_str().unwrap())
}

async fn accept(invitation: &Client, password: &str) -> Reply {
    invitation.post("/api/auth/invitation", json!({"password": password})).await
}

async fn try_password(client: &Client, login: &str, password: &str) -> Reply {
    client.holding("").post("/api/auth/password", json!({"login": login, "password": password})).await
}

#[tokio::test]
async fn an_invitation_works_once_and_a_new_one_resets_the_password() {
    let app = App::start().await;
    let (replaced, invitation) = (invite(&app, "viewer").await, invite(&app, "viewer").await);
    accept(&replaced, PASSWORD).await.refused(403, "invitation_invalid");
    assert_eq!(
        invitation.get("/api/auth/invitation").await.ok(),
        json!({"database": "library", "login": "viewer@example.org"})
    );
    accept(&invitation, "short").await.refused(400, "10 to");
    let (one, other) = tokio::join!(accept(&invitation, PASSWORD), accept(&invitation, PASSWORD));
    assert_eq!(one.status + other.status, 200 + 403);

    let decomposed = PASSWORD.replace('ü', "u\u{308}");
    let first = signed_in(&app, try_password(&invitation, " Viewer@Example.ORG", &decomposed).await);
    assert_eq!(first.get("me").await.ok()["name"], "Viivi Vaataja");
    let wrong = try_password(&first, "viewer@example.org", "something else").await;
    assert_eq!(wrong, try_password(&first, "nobody@example.org", PASSWORD).await);
    wrong.refused(403, "password_invalid");
    let stored = json!(app.data.find("abiline_logins", doc! {}).await).to_string() + &app.server.log();
    assert!(stored.contains("$argon2id$") && !stored.contains("horse") && !stored.contains(&invitation.token));

    let second = signed_in(&app, accept(&invite(&app, "viewer").await, "a newer password").await);
    first.get("me").await.refused(403, "token_revoked");
    try_password(&first, "viewer@example.org", PASSWORD).await.refused(403, "password_invalid");

    let (waiting, path) = (invite(&app, "viewer").await, format!("admin/people/{}", person("viewer")));
    app.owner().post(&format!("{path}/disable"), json!({})).await.ok();
    try_password(&first, "viewer@example.org", "a newer password").await.refused(403, "person_disabled");
    app.owner().post(&format!("{path}/enable"), json!({})).await.ok();
    second.get("me").await.refused(403, "token_revoked");
    accept(&waiting, PASSWORD).await.refused(403, "invitation_invalid");
    try_password(&first, "viewer@example.org", "a newer password").await.ok();

    let expired = invite(&app, "editor").await;
    let age = doc! {"$set": {"invitation.expiresAt": "2020-01-01T00:00:00.000Z"}};
    app.data.collection("abiline_logins").update_one(doc! {"_id": person("editor")}, age).await.unwrap();
    accept(&expired, PASSWORD).await.refused(403, "expired");
    try_password(&first, "viewer@example.org", &"x".repeat(20_000)).await.refused(413, "16 KiB");
}

#[tokio::test]
async fn the_sign_in_address_changes_only_when_asked_and_accepted() {
    let app = App::start().await;
    let owner = app.owner();
    let invite_to = async |who: &str, body| owner.post(&format!("admin/people/{}/invitation", person(who)), body).await;
    let link = |invited: &Json| owner.holding(invited["invitation"]["token"].as_str().unwrap());

    // Nobody signs in with a mistyped address, so it is given up at once.
    invite_to("viewer", json!({"email": "typo@example.org"})).await.ok();
    let first = invite_to("viewer", json!({"email": "old@example.org"})).await.ok();
    assert_eq!(first["login"], "old@example.org");
    let viewer = signed_in(&app, accept(&link(&first), PASSWORD).await);

    let moved = invite_to("viewer", json!({"email": "New@example.org"})).await.ok();
    assert_eq!([&moved["login"], &moved["invitation"]["login"]], ["old@example.org", "new@example.org"]);
    try_password(&viewer, "old@example.org", PASSWORD).await.ok();
    try_password(&viewer, "new@example.org", PASSWORD).await.refused(403, "password_invalid");
    invite_to("editor", json!({"email": "old@example.org"})).await.refused(409, "signs in as");
    invite_to("editor", json!({"email": "new@example.org"})).await.refused(409, "is invited as");

    let reset = invite_to("viewer", json!({})).await.ok();
    accept(&link(&reset), PASSWORD).await.ok();
    try_password(&viewer, "old@example.org", PASSWORD).await.ok();

    let moved = link(&invite_to("viewer", json!({"email": "new@example.org"})).await.ok());
    assert_eq!(moved.get("/api/auth/invitation").await.ok()["login"], "new@example.org");
    accept(&moved, PASSWORD).await.ok();
    try_password(&viewer, "new@example.org", PASSWORD).await.ok();
    try_password(&viewer, "old@example.org", PASSWORD).await.refused(403, "password_invalid");

    // An earlier release stored no name with an invitation.
    let earlier = link(&invite_to("editor", json!({"email": "old@example.org"})).await.ok());
    let unnamed = doc! {"$unset": {"invitation.name": ""}};
    app.data.collection("abiline_logins").update_one(doc! {"_id": person("editor")}, unnamed).await.unwrap();
    accept(&earlier, PASSWORD).await.ok();
    assert_eq!(
        try_password(&viewer, "old@example.org", PASSWORD).await.ok()["accounts"][0]["user"]["_id"],
        person("editor")
    );
}

#[tokio::test]
async fn a_member_changes_their_password_wherever_it_signs_them_in() {
    let app = App::start().await;
    assert_eq!(app.client("viewer").get("me/login").await.ok(), json!({"login": null, "hasPassword": false}));
    let before = signed_in(&app, accept(&invite(&app, "viewer").await, PASSWORD).await);
    assert_eq!(before.get("me/login").await.ok(), json!({"login": "viewer@example.org", "hasPassword": true}));
    let (founder, same) = (app.other_database().await, json!({"name": "Viivi", "email": "viewer@example.org"}));
    let invited = founder.post("/api/other/admin/people", same).await.ok();
    accept(&founder.holding(invited["invitation"]["token"].as_str().unwrap()), PASSWORD).await.ok();
    let change = async |old: &str, new: &str| {
        before
            .put("/api/auth/password", json!({"login": "viewer@example.org", "password": old, "newPassword": new}))
            .await
    };

    change("not the password", "a newer password").await.refused(403, "password_invalid");
    change(PASSWORD, "short").await.refused(400, "10 to");
    before.get("me").await.ok();
    let reset = invite(&app, "viewer").await;
    let after = signed_in(&app, change(PASSWORD, "a newer password").await);
    before.get("me").await.refused(403, "token_revoked");
    after.get("me").await.ok();
    after.get("/api/other/me").await.ok();
    try_password(&after, "viewer@example.org", PASSWORD).await.refused(403, "password_invalid");
    reset.get("/api/auth/invitation").await.ok();

    let path = format!("admin/people/{}", person("viewer"));
    app.owner().post(&format!("{path}/disable"), json!({})).await.ok();
    change("a newer password", "the newest password").await.ok();
    app.owner().post(&format!("{path}/enable"), json!({})).await.ok();
    for (password, database) in [("a newer password", "library"), ("the newest password", "other")] {
        let accounts = try_password(&after, "viewer@example.org", password).await.ok()["accounts"].take();
        assert_eq!((accounts.as_array().unwrap().len(), &accounts[0]["_id"]), (1, &json!(database)));
    }

    // It is no way around the limit on guesses, even if the counts begin anew meanwhile.
    let guesses = futures_util::future::join_all((0..21).map(|_| change("a wrong guess", PASSWORD))).await;
    assert!(guesses.iter().any(|reply| reply.status == 429));
}

#[tokio::test]
async fn wrong_passwords_are_limited_across_servers_and_lock_out_no_other_address() {
    let app = App::with(&[("TRUSTED_PROXIES", "127.0.0.1")]).await;
    accept(&invite(&app, "viewer").await, PASSWORD).await.ok();
    let other_server = app.another_server().await;
    let clients = [app.owner(), app.owner().at(&other_server.url)];
    // The counts begin anew every quarter of an hour.
    eventually("a period has a minute left", async || jiff::Timestamp::now().as_second() % 900 < 840).await;
    let guesses = (0..14).map(|place| try_password(&clients[place % 2], "viewer@example.org", "a wrong guess"));
    let replies = futures_util::future::join_all(guesses).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == 403).count(), 10);
    try_password(&clients[0], "VIEWER@example.org", PASSWORD).await.refused(429, "too_many_attempts");

    let elsewhere = clients[0].request(Method::POST, "/api/auth/password").header("x-forwarded-for", "192.0.2.7");
    Reply::of(elsewhere.json(&json!({"login": "viewer@example.org", "password": PASSWORD}))).await.ok();
    accept(&invite(&app, "viewer").await, PASSWORD).await.ok();
    for _ in 0..12 {
        try_password(&clients[0], "viewer@example.org", PASSWORD).await.ok();
    }

    // Whoever has a database of their own gets no more guesses by giving the name to a person there.
    let (stranger, namesake) = (app.other_database().await, json!({"name": "Namesake", "email": "viewer@example.org"}));
    let invited = stranger.post("/api/other/admin/people", namesake).await.ok();
    accept(&stranger.holding(invited["invitation"]["token"].as_str().unwrap()), "another guess").await.ok();
    for _ in 0..10 {
        try_password(&stranger, "viewer@example.org", "another guess").await.ok();
    }
    try_password(&stranger, "viewer@example.org", "another guess").await.refused(429, "too_many_attempts");
}

#[tokio::test]
async fn a_token_ends_with_its_key_or_at_sign_out_on_every_server() {
    let app = App::start().await;
    let (other_server, keys) = (app.another_server().await, format!("entity/{}/keys", person("viewer")));
    let viewer = app.client("viewer");
    let (key, other_key) = (viewer.post(&keys, json!({})).await.ok(), viewer.post(&keys, json!({})).await.ok());
    let exchange = async |key: &Json| {
        signed_in(&app, viewer.holding(key["key"].as_str().unwrap()).get("/api/auth").await).at(&other_server.url)
    };
    let (revoked, signed_out, kept) = (exchange(&key).await, exchange(&other_key).await, exchange(&other_key).await);
    app.owner().delete(&format!("{keys}/{}", key["_id"].as_str().unwrap())).await.ok();
    revoked.post(&keys, json!({})).await.refused(403, "key has been revoked");

    // The viewer's token is of the first release's form.
    for client in [signed_out, viewer.at(&other_server.url)] {
        client.get("me").await.ok();
        client.at(&app.server.url).delete("/api/auth").await.ok();
        client.get("me").await.refused(403, "signed out");
    }
    kept.get("me").await.ok();
}
