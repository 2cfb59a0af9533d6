//! What anybody may ask of the studio.

use axum::Json;
use axum::extract::{Path, Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use tower_http::services::ServeFile;

use super::conditions::{if_match_holds, if_none_match_holds, tag_of};
use super::served::{Refusal, Shared, with_folder};

/// Each request looks at the folder afresh, so a change by hand needs no watcher.
pub(super) async fn manifest(
    State(shared): State<Shared>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let listed = with_folder(shared, |served| {
        served.folder.scan().and_then(|()| served.list())?;
        Ok((served.listing.file.clone(), served.listing.checksum.clone()))
    });
    let (file, checksum) = listed.await?;
    let tag = tag_of(&checksum);
    let described =
        [(ETAG, &*tag), (CACHE_CONTROL, "no-cache"), (CONTENT_TYPE, "application/json")];
    Ok(
        match (
            if_match_holds(&headers, Some(&checksum)),
            if_none_match_holds(&headers, Some(&checksum)),
        ) {
            (false, _) => StatusCode::PRECONDITION_FAILED.into_response(),
            (_, false) => (StatusCode::NOT_MODIFIED, described).into_response(),
            _ => (described, file).into_response(),
        },
    )
}

/// No asset is served as its own type, so none can run as a page.
pub(super) async fn content(
    State(shared): State<Shared>,
    Path(sha256): Path<String>,
    request: Request,
) -> Result<Response, Refusal> {
    let path = {
        let served = shared.lock().await;
        let unknown = || Refusal(StatusCode::NOT_FOUND, "no asset has that checksum".into());
        served.folder.path(served.listing.names.get(&sha256).ok_or_else(unknown)?)?
    };
    let response = ServeFile::new(path).try_call(request).await?;
    Ok(([(CONTENT_TYPE, "application/octet-stream")], response).into_response())
}

pub(super) async fn folder_id(State(shared): State<Shared>) -> String {
    shared.lock().await.id.clone()
}

pub(super) async fn left_out(State(shared): State<Shared>) -> Json<Vec<String>> {
    Json(shared.lock().await.folder.left_out.iter().take(20).cloned().collect())
}

/// A tuning file that sets nothing, with a comment for each setting that it could.
pub(super) async fn tuning_template(State(shared): State<Shared>) -> Result<String, Refusal> {
    let registry = shared.lock().await.publisher.settings.schemas()?.registry;
    let mut text = String::from("{\n");
    for module in &registry.modules {
        let remote = module.settings.iter().filter(|it| it.is_remote() && !it.is_hidden());
        let lines = remote.map(|it| {
            format!("    // \"{}\": {},\n", it.name(), it.default_value().unwrap_or_default())
        });
        let lines: String = lines.collect();
        if !lines.is_empty() {
            let section = module.section();
            let start: String = section.iter().map(|name| format!("\"{name}\": {{")).collect();
            let end =
                if section.is_empty() { String::new() } else { "}".repeat(section.len()) + "," };
            text += &format!("  {start}\n{lines}  {end}\n");
        }
    }
    Ok(text + "}\n")
}
