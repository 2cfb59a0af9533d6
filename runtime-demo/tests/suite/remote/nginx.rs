//! A published tree behind a real web server.

use std::net::{TcpListener, TcpStream};

use super::*;

#[test]
#[ignore = "needs nginx and openssl"]
fn one_change_in_a_thousand_is_one_download_over_https() {
    let world = World::new(&[]);
    (0..1000).for_each(|n| drop(write(&world.path("studio"), &format!("f{n}"), format!("{n}"))));
    world.publish(&[]);
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let site = format!(
        "daemon off; master_process off; pid pid; events {{}} http {{ log_format short $status;
         server {{ listen {address} ssl; ssl_certificate cert; ssl_certificate_key key;
                   root site; access_log log short; }} }}"
    );
    write(world.0.path(), "nginx.conf", site);
    let start = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test \
                 -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE \
                 && exec nginx -e stderr -p \"$PWD\" -c nginx.conf";
    let _nginx = Running::start(shell(start).current_dir(world.0.path()));
    wait_until(|| TcpStream::connect(address).is_ok());

    let line = format!("assets sync https://{address}");
    assert_has(world.run(&line).2, "certificate");
    let sync = || outcome(demo(world.0.path(), &line).env("SSL_CERT_FILE", "cert")).1;
    assert_eq!(sync(), "1000 downloaded, 0 unchanged, 0 removed\n");
    // These come within a second, and their manifests have the same size.
    for text in ["a", "b"] {
        world.publish(&[("f7", text)]);
        assert_eq!(sync(), "1 downloaded, 999 unchanged, 0 removed\n");
    }
    assert_eq!(sync(), "0 downloaded, 1000 unchanged, 0 removed\n");
    wait_until(|| fs::read_to_string(world.path("log")).unwrap() == "200\n".repeat(1005) + "304\n");
}
