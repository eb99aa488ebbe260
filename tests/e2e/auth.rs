use bson::doc;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use reqwest::Method;
use sha2::{Digest, Sha256};

use crate::harness::*;

fn claims(more: Json) -> Json {
    let mut claims = json!({"accounts": {"library": person("owner")}, "exp": 9_999_999_999_u64});
    claims.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    claims
}

#[tokio::test]
async fn a_bad_token_is_403_and_the_code_says_why() {
    let app = App::start().await;
    let before = app.data.state().await;
    let signed = |algorithm, secret: &str| {
        let key = EncodingKey::from_secret(secret.as_bytes()).unwrap();
        jsonwebtoken::encode(&Header::new(algorithm), &claims(json!({})), &key).unwrap()
    };
    for (token, code) in [
        (String::new(), "token_missing"),
        ("a.b.c".into(), "token_invalid"),
        (signed(Algorithm::HS256, "another secret"), "token_invalid"),
        (signed(Algorithm::HS512, SECRET), "token_invalid"),
        (sign(json!({"accounts": {"library": person("owner")}})), "token_invalid"),
        (sign(claims(json!({"exp": jiff::Timestamp::now().as_second() - 5}))), "token_expired"),
        (sign(claims(json!({"aud": "192.0.2.7"}))), "token_other_address"),
        (sign(claims(json!({"accounts": {"shop": person("owner")}}))), "token_other_database"),
        (sign(claims(json!({"accounts": {"library": "0".repeat(24)}}))), "person_not_found"),
    ] {
        let client = app.owner().holding(&token);
        client.execute([book("Walden")]).await.refused(403, code);
        client.ask("Hello").await.refused(403, code);
    }
    assert_eq!(app.data.state().await, before);

    for name in ["nosuch", "admin"] {
        let client = app.owner().holding(&sign(claims(json!({"accounts": {name: person("owner")}}))));
        client.get(&format!("/api/{name}/entity")).await.refused(404, "database_not_found");
    }
    assert!(!app.data.database.client().list_database_names().await.unwrap().contains(&"nosuch".to_owned()));
}

#[tokio::test]
async fn a_forwarded_address_counts_only_from_a_trusted_proxy() {
    let app = App::start().await;
    let behind_proxy = Server::start(app.command().args(["serve", "--trusted-proxies", "127.0.0.0/8"])).await;
    let send = async |url: &str, audience: &str, forwarded: &str| {
        let client = app.owner().at(url).holding(&sign(claims(json!({"aud": audience}))));
        Reply::of(client.request(Method::GET, "entity?limit=1").header("x-forwarded-for", forwarded)).await.status
    };
    assert_eq!(send(&app.server.url, "127.0.0.1", "192.0.2.7").await, 200);
    assert_eq!(send(&app.server.url, "192.0.2.7", "192.0.2.7").await, 403);
    assert_eq!(send(&behind_proxy.url, "192.0.2.7", "192.0.2.7").await, 200);
    assert_eq!(send(&behind_proxy.url, "192.0.2.7", "192.0.2.7, 192.0.2.99").await, 403);
}

#[tokio::test]
async fn only_configured_origins_pass_cors() {
    let app = App::with(&[("CORS_ORIGINS", "https://App.example.org/")]).await;
    for (origin, is_allowed) in [("https://app.example.org", true), ("https://other.example.org", false)] {
        let preflight = app.owner().request(Method::OPTIONS, "ai/execute").header("origin", origin);
        let response = preflight.header("access-control-request-method", "POST").send().await.unwrap();
        assert_eq!(response.headers().get("access-control-allow-origin").is_some_and(|o| o == origin), is_allowed);
    }
}

#[tokio::test]
async fn an_api_key_is_stored_hashed_exchanged_for_a_token_and_revoked() {
    let app = App::start().await;
    let (viewer, keys) = (app.client("viewer"), format!("entity/{}/keys", person("viewer")));
    app.client("editor").post(&keys, json!({})).await.refused(403, "owner");
    let issued = viewer.post(&keys, json!({})).await.ok();
    let key = issued["key"].as_str().unwrap();
    assert_eq!(app.data.values("Viivi Vaataja", "entu_api_key").await, [hex::encode(Sha256::digest(key))]);
    assert_eq!(app.data.count("property", doc! {"string": key}).await, 0);

    let session = viewer.holding(key).get("/api/auth").await.ok();
    let user = json!({"_id": person("viewer"), "name": "Viivi Vaataja"});
    assert_eq!(session["accounts"], json!([{"_id": "library", "name": "library", "user": user}]));
    let expires: jiff::Timestamp = session["expires"].as_str().unwrap().parse().unwrap();
    assert_eq!((expires.duration_since(jiff::Timestamp::now()).as_mins() + 30) / 60, 12);
    let own = viewer.holding(session["token"].as_str().unwrap()).get(&format!("entity/{}", person("viewer"))).await;
    assert_eq!(own.ok()["entity"]["entu_api_key"][0]["string"], "***");

    assert_eq!(app.owner().get(&keys).await.ok()["keys"][0]["_id"], issued["_id"]);
    Reply::of(app.owner().request(Method::DELETE, &format!("{keys}/{}", issued["_id"].as_str().unwrap()))).await.ok();
    viewer.holding(key).get("/api/auth").await.refused(403, "key_invalid");
    assert!(!app.server.log().contains(key));
}
