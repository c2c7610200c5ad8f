#include "tests/unit/support/unit.h"

#include <arpa/inet.h>
#include <sys/socket.h>

#include "adapters/notify/signature.h"
#include "adapters/notify/webhook.h"
#include "adapters/os/files.h"

TEST(signs_the_specifications_example)
{
    AUTO(text) key = {0};
    AUTO(text) body = {0};
    struct error err;
    assert_true(signature_key("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", &key, &err));
    text_append(&body, "{\"test\": 2432232314}");
    AUTO_FREE char *signature =
        signature_sign(&key, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, &body);
    assert_string_equal(signature, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
}

TEST(a_secret_is_base64_only_behind_its_prefix)
{
    static const char *const spellings[] = {"whsec_aGVsbG8=", "whsec_aGVsbG8", "hello"};
    struct error err;
    FOR_EACH (secret, spellings, COUNT_OF(spellings)) {
        AUTO(text) key = {0};
        assert_true(signature_key(*secret, &key, &err));
        assert_string_equal(text_string(&key), "hello");
    }
    AUTO(text) key = {0};
    assert_false(signature_key("whsec_", &key, &err));
    assert_false(signature_key("whsec_s3cret!", &key, &err));
    assert_null(strstr(err.message, "s3cret"));
}

TEST(only_http_urls_are_taken)
{
    static const char *const good[] = {"http://127.0.0.1/a?b=c", "HTTPS://u:p@localhost:8/",
                                       "http://[::1]:8/x"};
    static const char *const bad[] = {"",
                                      "localhost/s3cret",
                                      "file:///s3cret",
                                      "ftp://localhost/s3cret",
                                      "http://",
                                      "http:///s3cret",
                                      "http://localhost:99999/s3cret",
                                      "http://localhost/s3cret x",
                                      "http://localhost/s3cret\r\nHeader: x"};
    struct error err;
    FOR_EACH (url, good, COUNT_OF(good))
        assert_true(webhook_check_url(*url, &err));
    FOR_EACH (url, bad, COUNT_OF(bad)) {
        assert_false(webhook_check_url(*url, &err));
        assert_null(strstr(err.message, "s3cret"));
    }
}

/* Posts to a port of our own, at which nobody answers. */
static void post_in_vain(bool listening, double timeout_s, struct error *err)
{
    AUTO_CLOSE int server = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    assert_int_equal(bind(server, (struct sockaddr *)&address, length), 0);
    assert_int_equal(getsockname(server, (struct sockaddr *)&address, &length), 0);
    if (listening)
        assert_int_equal(listen(server, 8), 0);
    AUTO_FREE char *url = alloc_format("http://127.0.0.1:%d/s3cret", ntohs(address.sin_port));
    struct webhook_patience patience = {3, timeout_s, 0.001, 1};
    struct text nothing = {0};
    assert_false(webhook_post(&(struct webhook){url, &nothing, &patience}, &nothing, err));
    assert_contains(err->message, "(3 attempts)");
    assert_null(strstr(err->message, "127.0.0.1"));
    assert_null(strstr(err->message, "s3cret"));
}

TEST(a_silent_receiver_is_given_up_on)
{
    struct error err;
    post_in_vain(true, 0.05, &err);
    assert_contains(err.message, "Timeout");
}

TEST(a_refused_connection_is_tried_again)
{
    struct error err;
    post_in_vain(false, 30, &err);
    assert_contains(err.message, "connect");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signs_the_specifications_example),
        cmocka_unit_test(a_secret_is_base64_only_behind_its_prefix),
        cmocka_unit_test(only_http_urls_are_taken),
        cmocka_unit_test(a_silent_receiver_is_given_up_on),
        cmocka_unit_test(a_refused_connection_is_tried_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
