// Methods on a list that is given, for --method, --initial and --ltl.
public class Lists {
    static Node reverse(Node list) {
        Node done = null;
        while (list != null) {
            Node rest = list.next;
            list.next = done;
            done = list;
            list = rest;
        }
        return done;
    }

    static Node append(Node front, Node back) {
        if (front == null) return back;
        front.next = append(front.next, back);
        return front;
    }

    static int second(Node list) {
        return list.next.value;
    }

    static int count(Node list) {
        int count = 0;
        for (Node at = list; at != null; at = at.next) count++;
        return count;
    }
}
