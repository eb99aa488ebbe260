//! Looking into MongoDB behind the server's back.

use std::collections::BTreeMap;

use abiline_store::Store;
use bson::oid::ObjectId;
use bson::{Bson, Document, doc};
use futures_util::TryStreamExt;
use mongodb::{Collection, Database};

use super::{Json, eventually, fixture, json};

#[derive(Clone)]
pub struct Data {
    pub database: Database,
    url: String,
}

fn text(value: &Json) -> String {
    let field = ["string", "number", "boolean", "date", "datetime", "reference"].iter().find_map(|key| value.get(key));
    let field = field.map(|field| field.get("$date").or(field.get("$oid")).unwrap_or(field)).unwrap_or(&Json::Null);
    field.as_str().map_or_else(|| field.to_string(), str::to_owned)
}

impl Data {
    pub async fn at(url: &str, name: &str) -> Self {
        Self { database: mongodb::Client::with_uri_str(url).await.unwrap().database(name), url: url.to_owned() }
    }

    pub async fn library(url: &str) -> Self {
        let data = Self::at(url, "library").await;
        for name in ["entity", "property", "stats"] {
            let read = |line: &str| Bson::try_from(line.parse::<Json>().unwrap()).unwrap().as_document().cloned();
            let documents: Vec<_> = fixture(&format!("library/{name}.jsonl")).lines().filter_map(read).collect();
            data.collection(name).insert_many(documents).await.unwrap();
        }
        data
    }

    pub fn collection(&self, name: &str) -> Collection<Document> {
        self.database.collection(name)
    }

    pub async fn find(&self, collection: &str, filter: Document) -> Vec<Json> {
        let cursor = self.collection(collection).find(filter).sort(doc! {"_id": 1}).await.unwrap();
        cursor.map_ok(|document| Bson::from(document).into_relaxed_extjson()).try_collect().await.unwrap()
    }

    pub async fn count(&self, collection: &str, filter: Document) -> u64 {
        self.collection(collection).count_documents(filter).await.unwrap()
    }

    pub async fn named(&self, name: &str) -> u64 {
        self.count("entity", doc! {"private.name.string": name}).await
    }

    /// `book/year` is the `year` under `book`.
    pub async fn entity(&self, name: &str) -> Json {
        let filter = match name.split_once('/').filter(|_| !name.contains(' ')) {
            Some((parent, name)) => doc! {"private.name.string": name, "private._parent.string": parent},
            None => ObjectId::parse_str(name).map_or(doc! {"private.name.string": name}, |id| doc! {"_id": id}),
        };
        self.find("entity", filter).await.into_iter().next().unwrap_or_else(|| panic!("nothing is named {name}"))
    }

    /// The id of an entity, or with `Name.property` that of its first value.
    pub async fn id(&self, name: &str) -> String {
        let holder = match name.rsplit_once('.') {
            Some((name, property)) => self.entity(name).await["private"][property][0].take(),
            None => self.entity(name).await,
        };
        holder["_id"]["$oid"].as_str().unwrap_or_else(|| panic!("there is no {name}")).to_owned()
    }

    pub async fn oid(&self, name: &str) -> ObjectId {
        self.id(name).await.parse().unwrap()
    }

    pub async fn values(&self, name: &str, property: &str) -> Vec<String> {
        self.entity(name).await["private"][property].as_array().into_iter().flatten().map(text).collect()
    }

    pub async fn fill_in(&self, json: &mut Json) {
        let mut pending = vec![json];
        while let Some(json) = pending.pop() {
            match json {
                Json::String(text) if text.starts_with('@') => *text = self.id(&text[1..]).await,
                Json::Array(items) => pending.extend(items),
                Json::Object(fields) => pending.extend(fields.values_mut()),
                _ => {}
            }
        }
    }

    /// Rows are only added or marked, so any write changes this.
    pub async fn state(&self) -> [u64; 2] {
        [self.count("property", doc! {}).await, self.count("property", doc! {"deleted": {"$exists": true}}).await]
    }

    /// What each property of each entity says, without the ids and the order of its values.
    pub async fn live_values(&self) -> BTreeMap<(String, String), Vec<String>> {
        let mut live = BTreeMap::new();
        for entity in self.find("entity", doc! {}).await {
            for (name, values) in entity["private"].as_object().unwrap() {
                let stored =
                    values.as_array().unwrap().iter().filter(|v| v["_id"].is_object() && v["inherited"] != true);
                let mut texts: Vec<_> = stored.map(|v| format!("{} {}", text(v), v["language"])).collect();
                texts.sort();
                live.insert((entity["_id"].to_string(), name.clone()), texts);
            }
        }
        live
    }

    pub async fn drained(&self) {
        let queued = doc! {"queued": {"$exists": true}};
        let waiting = async || self.count("abiline_jobs", doc! {}).await + self.count("entity", queued.clone()).await;
        eventually("the queue is empty", async || waiting().await == 0).await;
    }

    /// The entity documents by id, without what differs from one rebuild, or one version of Entu, to the next.
    pub async fn documents(&self) -> BTreeMap<String, Json> {
        let settle = |mut entity: Json| {
            entity
                .as_object_mut()
                .unwrap()
                .retain(|field, _| !["hash", "aggregated", "auth"].contains(&field.as_str()));
            entity.sort_all_objects();
            (entity["_id"]["$oid"].as_str().unwrap().to_owned(), entity)
        };
        self.find("entity", doc! {}).await.into_iter().map(settle).collect()
    }

    /// What the `property` collection alone gives, in another database.
    pub async fn rebuilt(&self) -> BTreeMap<String, Json> {
        let copy = Self { database: self.database.client().database("rebuilt"), url: self.url.clone() };
        copy.collection("entity").delete_many(doc! {}).await.unwrap();
        let rows = self.collection("property");
        rows.aggregate([doc! {"$out": {"db": "rebuilt", "coll": "property"}}]).await.unwrap();
        let ids = rows.distinct("entity", doc! {}).await.unwrap();
        let stubs = ids.into_iter().map(|id| doc! {"_id": id, "queued": bson::DateTime::now()});
        copy.collection("entity").insert_many(stubs).await.unwrap();
        let store = Store::connect(&self.url).await.unwrap();
        store
            .open(&"rebuilt".parse().unwrap())
            .await
            .unwrap()
            .finish(abiline_store::Rebuilds::OwnAndEntus)
            .await
            .unwrap();
        copy.documents().await
    }

    pub async fn assert_equals_a_rebuild(&self, context: &str) {
        // Entu has stored a wrong result on this one, which stays until it is next rebuilt.
        let queue = doc! {"$set": {"queued": bson::DateTime::now()}};
        self.collection("entity").update_many(doc! {"private.name.string": "Invoice 1003"}, queue).await.unwrap();
        self.drained().await;
        Self::assert_same(&self.documents().await, &self.rebuilt().await, context);
    }

    pub fn assert_same(left: &BTreeMap<String, Json>, right: &BTreeMap<String, Json>, context: &str) {
        fn differences(at: String, left: &Json, right: &Json) -> Vec<String> {
            match (left, right) {
                _ if left == right => Vec::new(),
                (Json::Object(a), Json::Object(b)) => (a.keys().chain(b.keys().filter(|key| !a.contains_key(*key))))
                    .flat_map(|key| differences(format!("{at}/{key}"), &left[key], &right[key]))
                    .collect(),
                _ => vec![format!("{at}\n  {:.900}\n  {:.900}", left.to_string(), right.to_string())],
            }
        }
        let found = differences(String::new(), &json!(left), &json!(right));
        assert!(found.is_empty(), "{context}: {} differ\n{}", found.len(), found[..found.len().min(6)].join("\n"));
    }

    /// Has MongoDB refuse every write that leaves a document which the filter does not find.
    pub async fn validate(&self, collection: &str, filter: Document) {
        self.database.run_command(doc! {"collMod": collection, "validator": filter}).await.unwrap();
    }

    /// Gives or takes the editor right on the database's own entity, as Entu would.
    pub async fn set_administrator(&self, role: &str, is_one: bool) {
        let database =
            self.collection("entity").find_one(doc! {"private._type.string": "database"}).await.unwrap().unwrap();
        let (id, person) = (database.get_object_id("_id").unwrap(), ObjectId::parse_str(super::person(role)).unwrap());
        let right = doc! {"entity": id, "type": "_editor", "reference": person};
        self.collection("property").delete_many(right.clone()).await.unwrap();
        if is_one {
            self.collection("property").insert_one(right).await.unwrap();
        }
        self.collection("entity")
            .update_one(doc! {"_id": id}, doc! {"$set": {"queued": bson::DateTime::now()}})
            .await
            .unwrap();
        self.drained().await;
    }

    /// Stores books under a folder as Entu would: rows, and a mark for the worker.
    pub async fn shelve(&self, count: usize, folder: &str) {
        let (book, folder, owner) = (self.oid("book").await, self.oid(folder).await, self.oid("Olivia Omanik").await);
        let ids: Vec<ObjectId> = (0..count).map(|_| ObjectId::new()).collect();
        let rows = (1..).zip(&ids).flat_map(|(number, id)| {
            [
                doc! {"entity": id, "type": "_type", "reference": book},
                doc! {"entity": id, "type": "_parent", "reference": folder},
                doc! {"entity": id, "type": "_owner", "reference": owner},
                doc! {"entity": id, "type": "_inheritrights", "boolean": true},
                doc! {"entity": id, "type": "_sharing", "string": "domain"},
                doc! {"entity": id, "type": "name", "string": format!("Vol {number}")},
                doc! {"entity": id, "type": "year", "number": 1500},
            ]
        });
        self.collection("property").insert_many(rows).await.unwrap();
        let stubs = ids.iter().map(|id| doc! {"_id": id, "queued": bson::DateTime::now()});
        self.collection("entity").insert_many(stubs).await.unwrap();
        self.drained().await;
    }
}
