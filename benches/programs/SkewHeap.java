// Inserts into and removes from a skew heap by recursive merging, and checks that no removed node stays inside.
import org.sosy_lab.sv_benchmarks.Verifier;

public class SkewHeap {
    static class Node {
        final int key;
        boolean queued = true;
        Node left;
        Node right;

        Node(int key) {
            this.key = key;
        }
    }

    static Node merge(Node a, Node b) {
        if (a == null) return b;
        if (b == null) return a;
        if (b.key < a.key) {
            Node swap = a;
            a = b;
            b = swap;
        }
        Node merged = merge(a.right, b);
        a.right = a.left;
        a.left = merged;
        return a;
    }

    static void check(Node node) {
        if (node == null) return;
        assert node.queued;
        assert node.right == null || node.left != null;
        check(node.left);
        check(node.right);
    }

    public static void main(String[] args) {
        Node root = null;
        while (Verifier.nondetBoolean()) {
            if (root == null || Verifier.nondetBoolean()) {
                root = merge(root, new Node(Verifier.nondetInt()));
            } else {
                root.queued = false;
                root = merge(root.left, root.right);
            }
        }
        check(root);
    }
}
